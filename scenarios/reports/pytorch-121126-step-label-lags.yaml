name: pytorch-121126-step-label-lags
description: >-
  Each ProfilerStep label is one lower than its step. The labels were confirmed from the profile's events,
  since that release's conda-forge build writes no Kineto trace.
source: "pytorch/pytorch#121126"
stack: {torch: 2.1.2}
host: loop
profiler:
  schedule: {wait: 1, warmup: 2, active: 3}
  handler: tensorboard
loop: {steps: 6}
expect:
  confirmed: torch 2.1.2 (the labels alone)
  error: null
  warnings: []
  traces:
    - {batches: ["train:3-5"], steps: [2, 3, 4]}
  findings: []
