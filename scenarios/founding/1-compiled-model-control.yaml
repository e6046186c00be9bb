name: 1-compiled-model-control
description: >-
  The same job uncompiled, on a release whose conda-forge build can record. The two sanity batches count
  as validation steps, so the second trace holds val:9.
source: "Lightning-AI/pytorch-lightning#19253"
stack: {torch: 2.5.1, lightning: 2.6.6}
host: lightning
profiler:
  schedule: {wait: 10, warmup: 1, active: 1, repeat: 1}
trainer: {max_epochs: 3}
data: {train: 32, val: 32}
expect:
  confirmed: torch 2.5.1, Lightning 2.6.6
  error: null
  warnings: []
  traces:
    - {batches: ["train:11"]}
    - {batches: ["val:9"]}
  findings: []
