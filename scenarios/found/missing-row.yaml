name: missing-row
description: Breaks legal-transition. The machine has no row for a transition.
stack: {torch: "2.14.1"}
host: script
script: [start, device_gives_up, step, start]
expect:
  error: invalid-state
  warnings: []
  traces: []
  findings: [recorder-misused]
  timeline: []
  confirmed: false
