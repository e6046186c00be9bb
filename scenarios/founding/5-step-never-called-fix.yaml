name: 5-step-never-called-fix
description: >-
  The loop calls step() after each batch.
stack: {torch: 1.11.0}
host: loop
profiler:
  schedule: {wait: 1, warmup: 1, active: 18}
loop: {steps: 20, step_call: after, then: [key_averages]}
expect:
  confirmed: torch 1.11.0
  error: null
  warnings: []
  summary: ["train:2-19"]
  traces: []
  findings: []
