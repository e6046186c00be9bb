name: 3-custom-schedule-fix
description: >-
  The handler is called, and the sanity check is off.
source: "Lightning-AI/pytorch-lightning#12656"
stack: {torch: 1.11.0, lightning: 1.6.3}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 2, active: 6, repeat: 1}
  handler: tensorboard
trainer: {max_epochs: 1, num_sanity_val_steps: 0}
data: {train: 20, val: 20}
expect:
  confirmed: torch 1.11.0, Lightning 1.6.3
  error: null
  warnings: []
  traces:
    - {batches: ["train:4-9"]}
    - {batches: ["val:4-9"]}
  findings: []
