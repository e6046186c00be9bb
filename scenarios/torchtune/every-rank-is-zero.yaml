name: torchtune-every-rank-is-zero
description: >-
  In this release the trace of every rank starts with r0-.
host: torchtune
stack: {torchtune: 0.6.1}
torchtune:
  recipe: full_finetune_distributed
  epochs: 1
  gradient_accumulation_steps: 1
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 20}
ranks: 8
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: [rank-collision]
