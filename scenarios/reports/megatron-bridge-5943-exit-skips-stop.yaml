name: megatron-bridge-5943-exit-skips-stop
description: >-
  An early exit inside the window skips stop(), so nothing is written.
source: "NVIDIA-NeMo/Megatron-Bridge#5943"
stack: {torch: 2.14.1}
host: script
profiler:
  schedule: {wait: 0, warmup: 0, active: 2, repeat: 1}
  handler: tensorboard
script: [start, step, batch]
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: [no-warmup]
  traces: []
  findings: [no-trace, recording-lost]
