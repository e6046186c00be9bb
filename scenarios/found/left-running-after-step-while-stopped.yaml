name: left-running-after-step-while-stopped
description: "Breaks ends-idle. The job ends with the recorder still in use, once step() is called on a stopped profiler."
stack: {torch: "2.14.1"}
host: script
profiler:
  schedule: {wait: 1, warmup: 0, active: 1}
script: [step]
expect:
  error: null
  warnings: [no-warmup]
  traces: []
  findings: [no-trace]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
