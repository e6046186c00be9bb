name: accelerate-next-window-empties-file
description: >-
  The last step() opens a window, which is exported with no work in it.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2}
accelerate: {output_trace_dir: traces}
loop: {steps: 10}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: null
  warnings: []
  traces: [{batches: []}]
  findings: [no-trace, recording-lost]
