name: not-recorded-after-resume
description: "Breaks marked-delivered. A marked batch is not recorded, after the run resumes from a checkpoint."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 1, active: 1}
loop: {steps: 1, resume_step: 1}
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace]
  timeline: [{batches: "train:0", action: WARMUP}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
