name: warmup-then-none-by-custom-schedule
description: "Breaks legal-transition. PyTorch warns of WARMUP followed by NONE, under a custom schedule."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule:
    actions: [WARMUP, NONE]
loop: {steps: 1}
expect:
  error: null
  warnings: [warmup-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace]
  timeline: [{batches: "train:0", action: WARMUP}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
