name: torchtitan-defaults
description: >-
  The control: steps 10, 20 and 30 are captured, labelled one lower.
host: torchtitan
torchtitan: {steps: 30}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:9"]}, {batches: ["train:19"]}, {batches: ["train:29"]}]
  findings: []
