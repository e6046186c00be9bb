name: libreyolo-453-step-by-update
description: >-
  Calling step() once for each optimizer update gives all eight.
source: "LibreYOLO/libreyolo#453"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 2, warmup: 2, active: 8, repeat: 1}
  handler: tensorboard
loop: {steps: 48, step_every: 4}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:16-47"]}
  findings: []
