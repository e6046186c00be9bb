name: trainer-not-written-by-custom-schedule
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, under a custom schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule:
    actions: [NONE, RECORD]
trainer: {max_epochs: 1}
data: {train: 2}
expect:
  error: null
  warnings: [record-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace, recording-lost]
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
