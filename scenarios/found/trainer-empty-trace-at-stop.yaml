name: trainer-empty-trace-at-stop
description: "Breaks no-empty-trace. A trace holds no batch, since the profiler stops just after a window opens."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1}
data: {train: 1}
expect:
  error: null
  warnings: [default-schedule-overridden]
  traces: [{batches: []}]
  findings: [no-trace, records-everything]
  timeline: [{batches: "train:0", action: NONE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
