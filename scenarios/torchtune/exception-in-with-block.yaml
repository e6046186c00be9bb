name: torchtune-exception-in-with-block
description: >-
  The one recipe that stops the profiler on an exception keeps the trace.
host: torchtune
torchtune:
  recipe: lora_finetune_single_device
  epochs: 1
  gradient_accumulation_steps: 1
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 20}
faults: {raise_at: "train:9"}
expect:
  confirmed: replayed on torch 2.14.1
  error: injected-failure
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: []
