name: trainer-warmup-then-none-after-sanity-check
description: "Breaks legal-transition. PyTorch warns of WARMUP followed by NONE, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 3, active: 1}
trainer: {max_epochs: 1}
data: {train: 1, val: 2}
expect:
  error: null
  warnings: [warmup-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace]
  timeline:
    - {batches: "sanity:0-1", action: NONE}
    - {batches: "train:0", action: WARMUP}
    - {batches: "val:0", action: NONE}
    - {batches: "val:1", action: WARMUP}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
