name: torchtune-run-too-short
description: >-
  Eight optimizer steps never reach the window, and nothing says so.
host: torchtune
torchtune:
  recipe: lora_finetune_distributed
  epochs: 1
  gradient_accumulation_steps: 8
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 56}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: []
  findings: [no-trace]
