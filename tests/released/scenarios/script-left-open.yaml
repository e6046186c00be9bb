# Later sets of codes have never-stopped for this.
host: script
profiler: {schedule: {actions: [WARMUP, RECORD, RECORD, RECORD_AND_SAVE]}, handler: tensorboard}
script: [start, batch, step, batch, step]
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace, recording-lost]
