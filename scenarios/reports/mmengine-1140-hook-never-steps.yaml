name: mmengine-1140-hook-never-steps
description: >-
  The hook never calls step(), so the schedule stalls. The numbers are assumed, and the report's native
  assertion is not predicted.
source: "open-mmlab/mmengine#1140"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 1, warmup: 1, active: 2}
  handler: tensorboard
loop: {steps: 10, step_call: never}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces: []
  findings: [no-trace, step-never-called]
