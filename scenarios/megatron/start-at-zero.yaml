name: megatron-start-at-zero
description: >-
  Step 0 of the schedule holds no iteration, so one is lost.
host: megatron
megatron: {train_iters: 10, profile_step_start: 0, profile_step_end: 3}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0-1"]}]
  findings: [short-trace]
