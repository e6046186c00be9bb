name: never-stopped
description: With no schedule and no stop(), the program ends while it records.
host: script
profiler: {handler: tensorboard}
script: [create, start, {repeat: 8, calls: [batch, step]}, exit]
expect:
  error: null
  warnings: []
  traces: []
  findings: [never-stopped, no-trace, recording-lost]
  code_set: 2
  confirmed: torch 2.14.1
