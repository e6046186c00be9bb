name: torchtune-window-spans-epochs
description: >-
  The schedule runs on across epochs.
host: torchtune
torchtune:
  recipe: lora_finetune_single_device
  epochs: 2
  gradient_accumulation_steps: 1
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 9}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: [epoch-in-window]
