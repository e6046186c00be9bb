name: accelerate-exception-skips-export
description: >-
  An exception in the block skips the export, although the window was complete.
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}
accelerate: {output_trace_dir: traces}
loop: {steps: 8}
faults: {raise_at: "train:6"}
expect:
  confirmed: torch 2.14.1, Accelerate 1.13.0
  error: injected-failure
  warnings: []
  traces: []
  findings: [no-trace]
