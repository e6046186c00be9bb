name: pytorch-148314-two-steps-recorded
description: >-
  Two steps of 10 calls are recorded, as the reporter expected. The 30 calls that they saw on a GPU cannot
  be predicted from the schedule.
source: "pytorch/pytorch#148314"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 0}
  handler: tensorboard
loop: {steps: 4}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:2-3"]}
  findings: []
