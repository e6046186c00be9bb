name: megatron-defaults
description: >-
  The control: iterations 10 and 11 are captured.
host: megatron
megatron: {train_iters: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:9-10"]}]
  findings: []
