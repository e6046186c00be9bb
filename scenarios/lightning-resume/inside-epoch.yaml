name: lightning-resume-inside-epoch
description: >-
  The schedule starts again, and the rest of the epoch is too short for the window. The file is from
  on_train_batch_end.
host: lightning
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}
trainer: {max_epochs: 2}
data: {train: 8}
resume_step: 5
expect:
  confirmed: torch 2.14.1, Lightning 2.6.6
  error: null
  warnings: []
  traces: [{batches: ["train:2-3"]}]
  findings: [epoch-in-window]
