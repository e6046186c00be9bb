name: torchtune-no-optimizer-update
description: >-
  This recipe steps for each batch, so the same keys capture two batches and no update.
host: torchtune
torchtune:
  recipe: full_finetune_single_device
  epochs: 1
  gradient_accumulation_steps: 8
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 96}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: [no-optimizer-update]
