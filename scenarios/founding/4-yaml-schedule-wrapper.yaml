name: 4-yaml-schedule-wrapper
description: >-
  In LightningCLI YAML the schedule is under dict_kwargs as the class_path of a wrapper class, so it
  arrives as a map, and is refused.
source: "Lightning-AI/pytorch-lightning#20074"
stack: {torch: 2.14.1, lightning: 2.6.6}
host: lightning
profiler:
  schedule: {not_callable: wrapper}
trainer: {max_epochs: 1}
data: {train: 100}
expect:
  confirmed: torch 2.14.1, Lightning 2.6.6 (with the value that the YAML gives, passed from Python)
  error: schedule-not-callable
  warnings: []
  traces: []
  findings: [job-fails]
