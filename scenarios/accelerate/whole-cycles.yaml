name: accelerate-whole-cycles
description: >-
  Eight steps end with a cycle, so the file holds its batches, and only the first cycle is lost.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2}
accelerate: {output_trace_dir: traces}
loop: {steps: 8}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: null
  warnings: []
  traces: [{batches: ["train:6-7"]}]
  findings: [recording-lost]
