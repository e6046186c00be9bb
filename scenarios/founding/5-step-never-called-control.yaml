name: 5-step-never-called-control
description: >-
  With no schedule the whole block is recorded, and step() is not needed.
stack: {torch: 1.11.0}
host: loop
profiler:
  schedule: default
loop: {steps: 20, step_call: never, then: [key_averages]}
expect:
  confirmed: torch 1.11.0
  error: null
  warnings: []
  summary: ["train:0-19"]
  traces: []
  findings: []
