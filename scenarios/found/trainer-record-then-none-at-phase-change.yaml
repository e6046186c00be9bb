name: trainer-record-then-none-at-phase-change
description: "Breaks legal-transition. PyTorch warns of RECORD followed by NONE, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 3, warmup: 0, active: 2}
trainer: {max_epochs: 1}
data: {train: 3, val: 1}
expect:
  error: null
  warnings: [no-warmup, record-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace, recording-lost]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0-2", action: NONE}
    - {batches: "val:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
