name: vllm-stopped-before-delay
description: >-
  /stop_profile comes before the profiler has started, and vLLM says nothing.
host: vllm
vllm: {delay_iterations: 30, max_iterations: 5}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: []
  findings: [no-trace]
