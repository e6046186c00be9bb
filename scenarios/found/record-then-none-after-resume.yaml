name: record-then-none-after-resume
description: "Breaks legal-transition. PyTorch warns of RECORD followed by NONE, after the run resumes from a checkpoint."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 0, active: 2, repeat: 1}
loop: {steps: 1, resume_step: 1}
expect:
  error: null
  warnings: [no-warmup, record-then-none]
  traces: []
  findings: [incorrect-schedule, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
