name: vllm-schedule-opens-early
description: >-
  step() comes before each iteration, so one wait and two warm-up steps skip two iterations and not three.
host: vllm
vllm: {delay_iterations: 5, wait_iterations: 1, warmup_iterations: 2, active_iterations: 3}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:6-8"]}]
  findings: []
