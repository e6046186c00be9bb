name: empty-trace-after-device-gives-up
description: "Breaks no-empty-trace. A trace holds no batch, after the device gives up."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 1, active: 1}
  handler: tensorboard
loop: {steps: 1}
faults: {device_gives_up_at: "train:0"}
expect:
  error: null
  warnings: []
  traces: [{batches: []}]
  findings: [no-trace]
  timeline: [{batches: "train:0", action: WARMUP}]
  confirmed: false
