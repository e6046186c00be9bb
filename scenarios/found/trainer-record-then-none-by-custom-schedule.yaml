name: trainer-record-then-none-by-custom-schedule
description: "Breaks legal-transition. PyTorch warns of RECORD followed by NONE, under a custom schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule:
    actions: [NONE, RECORD]
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
expect:
  error: null
  warnings: [record-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace, recording-lost]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0", action: RECORD}
    - {batches: "val:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
