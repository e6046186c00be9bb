name: warmup-then-none-after-resume
description: "Breaks legal-transition. PyTorch warns of WARMUP followed by NONE, after the run resumes from a checkpoint."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 1, active: 1, repeat: 1}
loop: {steps: 1, resume_step: 2}
expect:
  error: null
  warnings: [warmup-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace]
  timeline: [{batches: "train:0", action: WARMUP}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
