name: stop-out-of-order-after-extra-stop
description: "Breaks recorder-order. The recorder is stopped while it is not recording, once stop() is called on a stopped profiler."
stack: {torch: "2.14.1"}
host: script
script: [stop]
expect:
  error: invalid-state
  warnings: []
  traces: []
  findings: [recorder-misused]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
