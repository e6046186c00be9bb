name: torchtitan-unbounded-repeat
description: >-
  Nothing ends the cycles, and every rank writes each one.
host: torchtitan
torchtitan: {steps: 250}
ranks: 512
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  trace_count: 25
  findings: [unbounded-repeat]
