name: stop-out-of-order-after-exception
description: "Breaks recorder-order. The recorder is stopped while it is not recording, after an exception."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 0, active: 1}
loop: {steps: 1}
faults: {fail_stop_at: "train:0"}
expect:
  error: invalid-state
  warnings: [no-warmup]
  traces: []
  findings: [recorder-misused, recording-lost]
  timeline: [{batches: "train:0", action: RECORD_AND_SAVE}]
  confirmed: false
