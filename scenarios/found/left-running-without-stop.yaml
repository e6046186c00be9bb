name: left-running-without-stop
description: "Breaks ends-idle. The job ends with the recorder still in use, since stop() is never called."
stack: {torch: "2.14.1"}
host: script
script: [start]
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
