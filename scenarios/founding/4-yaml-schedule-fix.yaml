name: 4-yaml-schedule-fix
description: >-
  The schedule is built in Python, and the function that results is passed.
source: "Lightning-AI/pytorch-lightning#20074"
stack: {torch: 2.14.1, lightning: 2.6.6}
host: lightning
profiler:
  schedule: {skip_first: 10, wait: 1, warmup: 1, active: 2, repeat: 1}
trainer: {max_epochs: 1}
data: {train: 100}
expect:
  confirmed: torch 2.14.1, Lightning 2.6.6
  error: null
  warnings: []
  traces:
    - {batches: ["train:12-13"]}
  findings: []
