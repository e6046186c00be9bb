name: torchtune-resume-starts-again
description: >-
  A resumed run counts from 0 again, and the validation after step 28 lands in its window.
host: torchtune
torchtune:
  recipe: lora_finetune_distributed
  epochs: 2
  gradient_accumulation_steps: 1
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 20}
resume_epoch: 1
validate_every: 14
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: [validation-in-window]
