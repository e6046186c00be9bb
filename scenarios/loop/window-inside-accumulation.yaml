name: loop-window-inside-accumulation
description: >-
  step() follows each batch, and the window lies between two optimizer updates.
host: loop
profiler:
  schedule: {wait: 1, warmup: 1, active: 3, repeat: 1}
  handler: tensorboard
loop: {steps: 16, accumulation: 8}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:2-4"]}]
  findings: [no-optimizer-update]
  code_set: 2
