name: accelerate-step-never-called
description: >-
  The schedule never leaves its wait, and the export fails with an AssertionError.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2}
accelerate: {output_trace_dir: traces}
loop: {steps: 8, step_call: never}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: no-profile
  warnings: []
  traces: []
  findings: [job-fails, no-trace, step-never-called]
