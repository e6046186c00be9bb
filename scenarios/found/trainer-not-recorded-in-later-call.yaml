name: trainer-not-recorded-in-later-call
description: "Breaks marked-delivered. A marked batch is not recorded, since each Trainer call counts its steps from 0 again."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 1, warmup: 2, active: 1}
trainer: {max_epochs: 1}
data: {val: 2}
calls: [validate, validate]
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace]
  timeline:
    - {batches: "val:0", action: NONE}
    - {batches: "val:1", action: WARMUP}
    - {batches: "val:2", action: NONE}
    - {batches: "val:3", action: WARMUP}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
