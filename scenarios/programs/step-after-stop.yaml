name: step-after-stop
description: stop() ends the first window, but the loop goes on stepping a schedule that repeats.
host: script
profiler:
  schedule: {wait: 2, warmup: 1, active: 3}
  handler: tensorboard
script:
  - create
  - start
  - {repeat: 7, calls: [batch, step]}
  - stop
  - {repeat: 6, calls: [batch, step]}
expect:
  traces: [{batches: ["train:3-5"]}, {batches: ["train:9-11"]}]
  findings: [step-after-stop]
  code_set: 3
