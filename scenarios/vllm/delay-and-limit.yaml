name: vllm-delay-and-limit
description: >-
  The control: iterations 5 to 7 are captured, with no schedule.
host: vllm
vllm: {delay_iterations: 5, max_iterations: 3}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:4-6"]}]
  findings: []
