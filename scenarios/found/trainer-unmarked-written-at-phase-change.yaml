name: trainer-unmarked-written-at-phase-change
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 2, active: 2}
trainer: {max_epochs: 1}
data: {train: 2, val: 1}
expect:
  error: null
  warnings: []
  traces: [{batches: ["val:0"]}]
  findings: [short-trace]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0-1", action: WARMUP}
    - {batches: "val:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
