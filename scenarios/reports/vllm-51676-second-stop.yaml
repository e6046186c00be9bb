name: vllm-51676-second-stop
description: >-
  A second stop reaches a recorder that is idle. Which crash follows is not predicted.
source: "vllm-project/vllm#51676"
stack: {torch: 2.13.0}
host: script
profiler:
  schedule: default
  handler: tensorboard
script: [start, batch, stop, stop]
expect:
  confirmed: torch 2.13.0
  error: invalid-state
  warnings: []
  traces:
    - {batches: ["train:0"]}
  findings: [recorder-misused]
