name: record-then-none-by-custom-schedule
description: "Breaks legal-transition. PyTorch warns of RECORD followed by NONE, under a custom schedule."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule:
    actions: [RECORD, NONE]
loop: {steps: 1}
expect:
  error: null
  warnings: [record-then-none]
  traces: []
  findings: [incorrect-schedule, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
