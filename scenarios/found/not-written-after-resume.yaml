name: not-written-after-resume
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, after the run resumes from a checkpoint."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 0, active: 2, repeat: 1}
  handler: tensorboard
loop: {steps: 1, resume_step: 1}
expect:
  error: null
  warnings: [no-warmup, record-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
