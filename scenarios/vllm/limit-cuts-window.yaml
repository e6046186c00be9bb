name: vllm-limit-cuts-window
description: >-
  max_iterations stops the profiler before the schedule would.
host: vllm
vllm: {warmup_iterations: 2, active_iterations: 5, max_iterations: 2}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:1-2"]}]
  findings: [short-trace]
