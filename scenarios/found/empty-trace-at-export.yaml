name: empty-trace-at-export
description: "Breaks no-empty-trace. A trace holds no batch, when it is exported by hand."
stack: {torch: "2.14.1"}
host: loop
loop:
  steps: 0
  then: [export_chrome_trace]
expect:
  error: null
  warnings: []
  traces: [{batches: []}]
  findings: [no-trace]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
