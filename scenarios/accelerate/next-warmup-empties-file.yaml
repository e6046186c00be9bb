name: accelerate-next-warmup-empties-file
description: >-
  One step more, and the next cycle has been prepared, so the file holds no work.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2}
accelerate: {output_trace_dir: traces}
loop: {steps: 9}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: null
  warnings: []
  traces: [{batches: []}]
  findings: [no-trace, recording-lost]
