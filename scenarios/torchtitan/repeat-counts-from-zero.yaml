name: torchtitan-repeat-counts-from-zero
description: >-
  The one cycle lies before the checkpoint, so there is no trace and no warning from PyTorch.
host: torchtitan
stack: {torchtitan: main}
torchtitan: {steps: 130, profiler_repeat: 1}
resume_step: 100
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: []
  findings: [no-trace]
