name: 1-compiled-model
description: >-
  Lightning's per-module hooks open a record_function, which torch.compile replaces with a class. The
  first batch fails with a TypeError.
source: "Lightning-AI/pytorch-lightning#19253"
stack: {torch: 2.1.2, lightning: 2.1.4}
host: lightning
profiler:
  schedule: {wait: 10, warmup: 1, active: 1, repeat: 1}
trainer: {max_epochs: 3}
data: {train: 32, val: 32}
model: {compiled: true}
expect:
  confirmed: torch 2.1.2, Lightning 2.1.4
  error: range-in-compiled-module
  warnings: []
  traces: []
  findings: [job-fails]
