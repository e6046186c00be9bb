name: vllm-second-round-is-lost
description: >-
  The first round uses up the schedule of the one profiler that the worker keeps.
source: vllm-project/vllm#45987
host: vllm
vllm: {warmup_iterations: 2, active_iterations: 3, rounds: 2}
data: {train: 10}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:1-3"]}]
  findings: [schedule-used-up]
