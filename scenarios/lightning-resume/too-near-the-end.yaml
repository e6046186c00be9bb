name: lightning-resume-too-near-the-end
description: >-
  The schedule never leaves NONE, so fit fails once it has trained. The file is from on_train_batch_end.
host: lightning
profiler:
  schedule: {wait: 4, warmup: 1, active: 2, repeat: 1}
trainer: {max_epochs: 1}
data: {train: 10}
resume_step: 8
expect:
  confirmed: torch 2.14.1, Lightning 2.6.6
  error: no-profile
  warnings: []
  traces: []
  findings: [job-fails, no-trace]
