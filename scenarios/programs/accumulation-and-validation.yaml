name: accumulation-and-validation
description: Each step holds four micro-batches, and the window closes before the first validation.
host: script
profiler:
  schedule: {stretches: [[NONE, 2], [WARMUP, 1], [RECORD, 1], [RECORD_AND_SAVE, 1], [NONE, 1]]}
  handler: tensorboard
script:
  - create
  - start
  - repeat: 3
    calls:
      - {repeat: 6, calls: [{repeat: 4, calls: [batch]}, step]}
      - phase_val
      - {repeat: 2, calls: [batch]}
      - phase_train
  - leave
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:12-19"]}]
  findings: []
  code_set: 2
  confirmed: torch 2.14.1
