name: torchtitan-resume-loses-step
description: >-
  After a resume at step 9, step 10 runs under the action of step 0, and is lost in silence.
host: torchtitan
torchtitan: {steps: 20}
resume_step: 9
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: []
  traces: [{batches: ["train:10"]}]
  findings: [resume-moves-window]
