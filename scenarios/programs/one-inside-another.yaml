name: one-inside-another
description: A helper opens a second profiler while the first records.
host: script
profiler:
  schedule: {wait: 1, warmup: 1, active: 4, repeat: 1}
  handler: tensorboard
profilers:
  detail: {}
script: [create, start, {repeat: 3, calls: [batch, step]}, {use: detail}, create, start, batch, leave, {use: profiler}, leave]
expect:
  error: invalid-state
  warnings: []
  traces: []
  findings: [nested-profiler, recorder-misused]
  code_set: 2
  confirmed: torch 2.14.1
