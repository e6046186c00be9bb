name: loop-window-across-epochs
description: >-
  The schedule runs on across epochs, so the window takes in the validation between two of them.
host: loop
profiler:
  schedule: {wait: 2, warmup: 1, active: 3, repeat: 1}
  handler: tensorboard
loop: {steps: 4, epochs: 2, val_steps: 2}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:3", "val:0-1", "train:4-5"]}]
  findings: [long-trace, mixed-phases]
  code_set: 2
