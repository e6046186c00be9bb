name: stop-out-of-order-after-step-while-stopped
description: "Breaks recorder-order. The recorder is stopped while it is not recording, once step() is called on a stopped profiler."
stack: {torch: "2.14.1"}
host: script
profiler:
  schedule: {wait: 0, warmup: 0, active: 1}
script: [step]
expect:
  error: invalid-state
  warnings: [no-warmup]
  traces: []
  findings: [recorder-misused]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
