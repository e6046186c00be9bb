name: megatron-resume-shifts-window
description: >-
  The start counts from the resume, so iterations 210 and 211 are captured rather than 110 and 111.
host: megatron
megatron: {train_iters: 220, profile_step_start: 110, profile_step_end: 112}
resume_step: 100
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:109-110"]}]
  findings: [resume-moves-window]
