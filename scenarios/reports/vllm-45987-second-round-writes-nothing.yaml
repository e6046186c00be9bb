name: vllm-45987-second-round-writes-nothing
description: >-
  One profile object serves two rounds. Its step number is never reset, so the second round is past the
  schedule's end.
source: "vllm-project/vllm#45987"
stack: {torch: 2.14.1}
host: script
profiler:
  schedule: {wait: 0, warmup: 1, active: 1, repeat: 1}
  handler: tensorboard
script: [start, batch, step, batch, step, stop, start, batch, step, batch, step, stop]
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:1"]}
  findings: [schedule-used-up]
