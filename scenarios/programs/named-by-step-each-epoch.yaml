name: named-by-step-each-epoch
description: A new profiler in each epoch counts from 0 again, so its file takes the last one's name.
host: script
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}
  handler: [key_averages, {export_to: "trace_{step}.json"}]
script:
  - {repeat: 3, calls: [create, start, {repeat: 6, calls: [batch, step]}, leave]}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:14-15"]}]
  findings: [trace-overwritten]
  code_set: 2
  confirmed: torch 2.14.1
