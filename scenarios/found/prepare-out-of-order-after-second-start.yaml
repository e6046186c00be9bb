name: prepare-out-of-order-after-second-start
description: "Breaks recorder-order. The recorder is prepared while it is not idle, once start() is called on a running profiler."
stack: {torch: "2.14.1"}
host: script
script: [start, start]
expect:
  error: invalid-state
  warnings: []
  traces: []
  findings: [recorder-misused]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
