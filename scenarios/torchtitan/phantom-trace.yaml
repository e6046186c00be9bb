name: torchtitan-phantom-trace
description: >-
  The last step() opens a window, and iteration_19 holds no work.
host: torchtitan
torchtitan: {steps: 19}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:9"]}, {batches: []}]
  findings: [empty-trace]
