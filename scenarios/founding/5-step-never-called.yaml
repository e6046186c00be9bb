name: 5-step-never-called
description: >-
  The loop never calls step(), so the schedule never leaves its wait, and key_averages() raises a bare
  AssertionError.
stack: {torch: 1.11.0}
host: loop
profiler:
  schedule: {wait: 1, warmup: 1, active: 18}
loop: {steps: 20, step_call: never, then: [key_averages]}
expect:
  confirmed: torch 1.11.0
  error: no-profile
  warnings: []
  summary: null
  traces: []
  findings: [job-fails, no-trace, step-never-called]
