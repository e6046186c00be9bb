name: lightning-9450-assertion-at-teardown
description: >-
  Events are read from a profiler that never started. The report's trigger, on Lightning 1.4.6, is not
  known; here the run is shorter than the wait.
source: "Lightning-AI/pytorch-lightning#9450"
stack: {torch: 1.11.0, lightning: 1.6.3}
host: lightning
profiler:
  schedule: {wait: 10, warmup: 1, active: 3}
trainer: {max_epochs: 1}
data: {train: 4}
expect:
  confirmed: torch 1.11.0, Lightning 1.6.3
  error: no-profile
  warnings: []
  traces: []
  findings: [job-fails, no-trace]
