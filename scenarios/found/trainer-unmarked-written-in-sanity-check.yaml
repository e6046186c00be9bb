name: trainer-unmarked-written-in-sanity-check
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, since the sanity check is profiled."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler: {schedule: none}
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
resume_epoch: 1
expect:
  error: null
  warnings: []
  traces: [{batches: ["sanity:0"]}]
  findings: []
  timeline: [{batches: "sanity:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
