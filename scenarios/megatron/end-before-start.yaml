name: megatron-end-before-start
description: >-
  Megatron-LM checks neither number, so torch refuses the schedule after all the set-up.
host: megatron
megatron: {train_iters: 20, profile_step_start: 12, profile_step_end: 12}
expect:
  confirmed: replayed on torch 2.14.1
  error: invalid-schedule
  warnings: []
  traces: []
  findings: [job-fails]
