name: lightning-16634-trace-ends-at-batch-4
description: >-
  A commenter's traces end at batch 4 of 25, which is the default schedule at work. The report's crossing
  spans are not modelled.
source: "Lightning-AI/pytorch-lightning#16634"
stack: {torch: 1.11.0, lightning: 1.6.3}
host: lightning
trainer: {max_epochs: 2}
data: {train: 25}
expect:
  confirmed: torch 1.11.0, Lightning 1.6.3
  error: null
  warnings: []
  traces:
    - {batches: ["train:2-4"]}
  findings: []
