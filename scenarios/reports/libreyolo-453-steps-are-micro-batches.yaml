name: libreyolo-453-steps-are-micro-batches
description: >-
  step() is called for each micro-batch, so with an accumulation of 4, active: 8 holds two optimizer
  steps, not eight. The numbers are assumed.
source: "LibreYOLO/libreyolo#453"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 2, warmup: 2, active: 8, repeat: 1}
  handler: tensorboard
loop: {steps: 48}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:4-11"]}
  findings: []
