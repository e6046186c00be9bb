name: start-out-of-order-after-record-then-warmup
description: "Breaks recorder-order. The recorder is started while it is not prepared, since nothing prepares it again when WARMUP follows RECORD."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule:
    actions: [RECORD, WARMUP]
loop: {steps: 1}
expect:
  error: invalid-state
  warnings: [record-then-warmup]
  traces: []
  findings: [incorrect-schedule, recorder-misused, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
