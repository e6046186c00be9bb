name: not-written-by-custom-schedule
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, under a custom schedule."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule:
    actions: [RECORD, NONE]
  handler: tensorboard
loop: {steps: 1}
expect:
  error: null
  warnings: [record-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
