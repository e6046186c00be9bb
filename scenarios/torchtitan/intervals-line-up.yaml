name: torchtitan-intervals-line-up
description: >-
  A checkpoint and a validation pass fall in captured steps.
host: torchtitan
torchtitan: {steps: 40}
checkpoint_every: 20
validate_every: 10
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:9"]}
    - {batches: ["train:19"]}
    - {batches: ["train:29"]}
    - {batches: ["train:39"]}
  findings: [checkpoint-in-window, validation-in-window]
