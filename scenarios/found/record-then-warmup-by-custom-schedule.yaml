name: record-then-warmup-by-custom-schedule
description: "Breaks legal-transition. PyTorch warns of RECORD followed by WARMUP, under a custom schedule."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule:
    actions: [RECORD, WARMUP]
loop: {steps: 1}
expect:
  error: invalid-state
  warnings: [record-then-warmup]
  traces: []
  findings: [incorrect-schedule, recorder-misused, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
