name: 4-yaml-schedule-control
description: >-
  Numbers placed directly in dict_kwargs raise nothing. They are dropped, and the default schedule runs.
source: "Lightning-AI/pytorch-lightning#20074"
stack: {torch: 2.14.1, lightning: 2.6.6}
host: lightning
profiler:
  extra_arguments: {wait: 1, warmup: 1, active: 2}
trainer: {max_epochs: 1}
data: {train: 100}
expect:
  confirmed: torch 2.14.1, Lightning 2.6.6
  error: null
  warnings: []
  traces:
    - {batches: ["train:2-4"]}
  findings: [ignored-argument]
