name: pytorch-91888-skip-first-wait
description: >-
  skip_first_wait gives what was wanted.
source: "pytorch/pytorch#91888"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {skip_first: 100, skip_first_wait: 1, wait: 4996, warmup: 1, active: 3}
  handler: tensorboard
loop: {steps: 5200}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:101-103"]}
    - {batches: ["train:5101-5103"]}
  findings: []
