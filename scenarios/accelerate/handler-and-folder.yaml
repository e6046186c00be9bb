name: accelerate-handler-and-folder
description: >-
  A handler saves the trace, and the export to output_trace_dir then fails.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}
  handler: tensorboard
accelerate: {output_trace_dir: traces}
loop: {steps: 6}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: trace-already-saved
  warnings: []
  traces: [{batches: ["train:2-3"]}]
  findings: [job-fails]
