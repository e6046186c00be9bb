name: torchtune-exception-skips-stop
description: >-
  An exception inside the window leaves the profiler running, and the trace is lost.
host: torchtune
torchtune:
  recipe: full_finetune_single_device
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
  traces: []
  findings: [no-trace, recording-lost]
