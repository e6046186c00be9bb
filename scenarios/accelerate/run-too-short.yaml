name: accelerate-run-too-short
description: >-
  The block ends while the schedule still waits, and the export fails.
host: accelerate
profiler:
  schedule: {wait: 5, warmup: 1, active: 2}
accelerate: {output_trace_dir: traces}
loop: {steps: 3}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: no-profile
  warnings: []
  traces: []
  findings: [job-fails, no-trace]
