name: trainer-mixed-trace-at-phase-change
description: "Breaks no-mixed-trace. A trace holds batches of two phases, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 3}
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0", "val:0"]}]
  findings: [mixed-phases, short-trace]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0", action: RECORD}
    - {batches: "val:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
