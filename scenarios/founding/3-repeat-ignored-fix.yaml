name: 3-repeat-ignored-fix
description: >-
  No schedule cures it, but the safe policy does.
source: "Lightning-AI/pytorch-lightning#14063"
stack: {torch: 2.14.1, lightning: 2.6.6}
host: lightning
profiler:
  policy: safe
  schedule: {wait: 2, warmup: 1, active: 3, repeat: 5}
trainer: {max_epochs: 1}
data: {train: 100}
expect:
  confirmed: false
  error: null
  warnings: []
  traces:
    - {batches: ["train:3-5"]}
    - {batches: ["train:9-11"]}
    - {batches: ["train:15-17"]}
    - {batches: ["train:21-23"]}
    - {batches: ["train:27-29"]}
  findings: []
