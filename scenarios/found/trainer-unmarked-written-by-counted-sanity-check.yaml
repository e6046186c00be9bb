name: trainer-unmarked-written-by-counted-sanity-check
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, since sanity batches count as validation steps."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 1, warmup: 2, active: 1}
trainer: {max_epochs: 1}
data: {train: 1, val: 2}
expect:
  error: null
  warnings: []
  traces: [{batches: ["val:1"]}]
  findings: []
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "sanity:1", action: WARMUP}
    - {batches: "train:0", action: WARMUP}
    - {batches: "val:0", action: WARMUP}
    - {batches: "val:1", action: RECORD_AND_SAVE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
