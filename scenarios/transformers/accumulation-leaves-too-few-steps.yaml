name: accumulation-leaves-too-few-steps
description: A step is an optimizer step, so 24 batches make only three.
host: transformers
profiler:
  schedule: {wait: 2, warmup: 2, active: 2, repeat: 1}
  handler: tensorboard
transformers: {num_train_epochs: 1, gradient_accumulation_steps: 8}
data: {train: 24}
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace]
  code_set: 2
  confirmed: torch 2.14.1, transformers 5.9.0
