name: megatron-resume-stops-in-warmup
description: >-
  stop() lands in the warm-up, and the next step() starts a recorder that is not prepared.
host: megatron
megatron: {train_iters: 20}
resume_step: 3
expect:
  confirmed: replayed on torch 2.14.1
  error: invalid-state
  warnings: []
  traces: []
  findings: [recorder-misused]
