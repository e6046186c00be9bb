host: loop
profiler:
  schedule: {wait: 1, warmup: 1, active: 3, repeat: 1}
  handler: tensorboard
loop: {steps: 10}
expect:
  traces: [{batches: ["train:2-4"]}]
