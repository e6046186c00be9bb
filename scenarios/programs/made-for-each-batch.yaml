name: made-for-each-batch
description: A new profiler for each batch never gets past its wait.
host: script
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}
  handler: tensorboard
script:
  - {repeat: 12, calls: [create, start, batch, step, leave]}
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace, profiler-in-loop]
  code_set: 2
  confirmed: torch 2.14.1
