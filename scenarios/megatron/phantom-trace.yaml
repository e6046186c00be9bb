name: megatron-phantom-trace
description: >-
  The whole window is step 0, which holds no iteration.
host: megatron
megatron: {train_iters: 10, profile_step_start: 0, profile_step_end: 1}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: [no-warmup]
  traces: [{batches: []}]
  findings: [no-trace]
