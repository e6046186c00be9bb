name: trainer-unmarked-written-by-custom-schedule
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, under a custom schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule:
    actions: [WARMUP, RECORD]
trainer: {max_epochs: 1}
data: {train: 3}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:1-2"]}]
  findings: []
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1-2", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
