name: start-out-of-order-after-exception
description: "Breaks recorder-order. The recorder is started while it is not prepared, after an exception."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 1, active: 1}
loop: {steps: 2}
faults: {fail_prepare_at: "train:0"}
expect:
  error: invalid-state
  warnings: []
  traces: []
  findings: [recorder-misused]
  timeline: [{batches: "train:0", action: WARMUP}, {batches: "train:1", action: RECORD_AND_SAVE}]
  confirmed: false
