name: vllm-active-without-schedule
description: >-
  With no wait and no warm-up there is no schedule, and the whole round is recorded.
host: vllm
vllm: {active_iterations: 3}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:0-19"]}]
  findings: [ignored-argument]
