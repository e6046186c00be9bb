name: trainer-warmup-then-none-by-custom-schedule
description: "Breaks legal-transition. PyTorch warns of WARMUP followed by NONE, under a custom schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule:
    actions: [NONE, WARMUP]
trainer: {max_epochs: 1}
data: {train: 2}
expect:
  error: null
  warnings: [warmup-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace]
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1", action: WARMUP}]
  confirmed: false
