name: trainer-empty-trace-after-device-gives-up
description: "Breaks no-empty-trace. A trace holds no batch, after the device gives up."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1}
data: {train: 5}
faults: {device_gives_up_at: "train:1"}
expect:
  error: null
  warnings: []
  traces: [{batches: []}]
  findings: [no-trace]
  timeline:
    - {batches: "train:0", action: NONE}
    - {batches: "train:1", action: WARMUP}
    - {batches: "train:2-4", action: DEVICE_STOPPED}
  confirmed: false
