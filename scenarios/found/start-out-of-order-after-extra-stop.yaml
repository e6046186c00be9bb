name: start-out-of-order-after-extra-stop
description: "Breaks recorder-order. The recorder is started while it is not prepared, once stop() is called on a stopped profiler."
stack: {torch: "2.14.1"}
host: script
profiler:
  schedule: {wait: 0, warmup: 1, active: 1}
script: [stop]
expect:
  error: invalid-state
  warnings: []
  traces: []
  findings: [recorder-misused]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
