name: vllm-omni-6781-stop-in-mid-window
description: >-
  A stop arrives during RECORD. PyTorch writes a short trace; the report's segfault, on Ascend, is not
  predicted. The numbers are assumed.
source: "vllm-project/vllm-omni#6781"
stack: {torch: 2.14.1}
host: script
profiler:
  schedule: {wait: 0, warmup: 1, active: 5, repeat: 1}
  handler: tensorboard
script: [start, batch, step, batch, step, batch, stop]
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:1-2"]}
  findings: [short-trace]
