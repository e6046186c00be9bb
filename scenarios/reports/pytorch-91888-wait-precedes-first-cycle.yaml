name: pytorch-91888-wait-precedes-first-cycle
description: >-
  A trace near step 100 and one every 5,000 steps was wanted, but the wait also comes before the first
  cycle.
source: "pytorch/pytorch#91888"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {skip_first: 100, wait: 4996, warmup: 1, active: 3}
  handler: tensorboard
loop: {steps: 5200}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:5097-5099"]}
  findings: []
