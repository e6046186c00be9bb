name: torchtune-steps-per-update
description: >-
  The control: this recipe steps for each optimizer step, so the window holds two whole updates.
host: torchtune
torchtune:
  recipe: lora_finetune_distributed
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
  traces: [{batches: ["train:64-79"]}]
  findings: []
