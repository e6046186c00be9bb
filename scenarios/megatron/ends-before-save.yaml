name: megatron-ends-before-save
description: >-
  Training ends with the last captured iteration, and nothing stops the profiler.
host: megatron
megatron: {train_iters: 11}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: []
  findings: [no-trace, recording-lost]
