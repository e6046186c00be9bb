name: 3-custom-schedule-control
description: >-
  With the handler called the warning stays, and the training trace appears: the warning was not why it
  was missing.
source: "Lightning-AI/pytorch-lightning#12656"
stack: {torch: 1.11.0, lightning: 1.6.3}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 2, active: 6, repeat: 1}
  handler: tensorboard
trainer: {max_epochs: 1}
data: {train: 20, val: 20}
expect:
  confirmed: torch 1.11.0, Lightning 1.6.3
  error: null
  warnings: [warmup-then-none]
  traces:
    - {batches: ["train:4-9"]}
    - {batches: ["val:2-7"]}
  findings: [incorrect-schedule]
