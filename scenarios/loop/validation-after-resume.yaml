name: loop-validation-after-resume
description: >-
  The intervals count from the start of the whole run, so after a resume at step 90 the validation at step 100
  falls in the window.
host: loop
profiler:
  schedule: {skip_first: 96, wait: 1, warmup: 1, active: 2, repeat: 1}
  handler: tensorboard
loop: {steps: 20}
resume_step: 90
validate_every: 50
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: [validation-in-window]
  code_set: 2
