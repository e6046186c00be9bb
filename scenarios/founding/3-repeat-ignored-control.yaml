name: 3-repeat-ignored-control
description: >-
  A plain loop gives all five.
source: "Lightning-AI/pytorch-lightning#14063"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 2, warmup: 1, active: 3, repeat: 5}
  handler: tensorboard
loop: {steps: 100}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:3-5"]}
    - {batches: ["train:9-11"]}
    - {batches: ["train:15-17"]}
    - {batches: ["train:21-23"]}
    - {batches: ["train:27-29"]}
  findings: []
