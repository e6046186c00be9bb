name: megatron-resume-stops-in-recording
description: >-
  stop() lands in the window, and the next step() acts on a stopped recorder.
host: megatron
megatron: {train_iters: 20}
resume_step: 1
expect:
  confirmed: replayed on torch 2.14.1
  error: invalid-state
  warnings: []
  traces: [{batches: ["train:9-10"]}]
  findings: [recorder-misused]
