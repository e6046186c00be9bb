name: loop-validation-steps-the-schedule
description: >-
  step() also follows each validation batch, so the window that was meant for the second epoch holds
  validation alone.
host: loop
profiler:
  schedule: {wait: 4, warmup: 1, active: 2, repeat: 1}
  handler: tensorboard
loop: {steps: 4, epochs: 2, val_steps: 3, val_step_call: true}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["val:1-2"]}]
  findings: []
  code_set: 2
