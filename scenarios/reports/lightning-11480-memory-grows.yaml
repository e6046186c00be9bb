name: lightning-11480-memory-grows
description: >-
  The report gives no batch counts and no cause. This is one way to get its symptom: a short validation
  phase makes Lightning record everything.
source: "Lightning-AI/pytorch-lightning#11480"
stack: {torch: 1.11.0, lightning: 1.5.8}
host: lightning
trainer: {max_epochs: 3}
data: {train: 60, val: 2}
expect:
  confirmed: torch 1.11.0, Lightning 1.5.8
  error: null
  warnings: [default-schedule-overridden]
  traces:
    - {batches: ["sanity:1", "train:0-59", "val:0-1", "train:60-119", "val:2-3", "train:120-179", "val:4-5"]}
  findings: [long-trace, mixed-phases, records-everything]
