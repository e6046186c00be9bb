name: torchtitan-resume-skips-warmup
description: >-
  After a resume at step 8, step 10 is recorded with no warm-up.
host: torchtitan
torchtitan: {steps: 20}
resume_step: 8
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:1"]}, {batches: ["train:11"]}]
  findings: [resume-moves-window]
