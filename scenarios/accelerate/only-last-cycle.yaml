name: accelerate-only-last-cycle
description: >-
  Two cycles are recorded, and the one export holds only the second.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 2}
accelerate: {output_trace_dir: traces}
loop: {steps: 12}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: null
  warnings: []
  traces: [{batches: ["train:6-7"]}]
  findings: [recording-lost]
