name: torchtune-2522-step-never-called
description: >-
  The recipe starts and stops the profiler and never steps it.
source: "meta-pytorch/torchtune#2522"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 5, warmup: 3, active: 2, repeat: 1}
  handler: tensorboard
loop: {steps: 20, step_call: never}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces: []
  findings: [no-trace, step-never-called]
