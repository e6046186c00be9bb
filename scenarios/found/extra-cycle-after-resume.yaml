name: extra-cycle-after-resume
description: "Breaks repeat-honoured. A trace holds a batch from after the last cycle that repeat allows, after the run resumes from a checkpoint."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 0, active: 1, repeat: 1}
  handler: tensorboard
loop: {steps: 1, resume_step: 1}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0"]}]
  findings: []
  timeline: [{batches: "train:0", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
