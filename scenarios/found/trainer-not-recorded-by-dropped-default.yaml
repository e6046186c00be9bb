name: trainer-not-recorded-by-dropped-default
description: "Breaks marked-delivered. A marked batch is not recorded, since a short phase makes the trainer drop its default schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler: {handler: none}
trainer: {max_epochs: 1}
data: {val: 2}
calls: [validate, validate]
expect:
  error: null
  warnings: [default-schedule-overridden]
  traces: []
  findings: [records-everything]
  timeline:
    - {batches: "val:0", action: NONE}
    - {batches: "val:1", action: RECORD}
    - {batches: "val:2", action: WARMUP}
    - {batches: "val:3", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
