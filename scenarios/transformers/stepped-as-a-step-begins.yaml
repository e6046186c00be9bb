name: stepped-as-a-step-begins
description: Step 0 holds no batch, so the window comes one batch sooner.
host: transformers
profiler:
  schedule: {wait: 2, warmup: 1, active: 3, repeat: 1}
  handler: tensorboard
transformers: {num_train_epochs: 1, step_hook: on_step_begin}
data: {train: 10}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:2-4"]}]
  findings: []
  code_set: 2
  confirmed: torch 2.14.1, transformers 5.9.0
