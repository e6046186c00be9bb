name: trainer-not-written-by-uncalled-handler
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, since tensorboard_trace_handler is passed without being called."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler: {handler: uncalled}
trainer: {max_epochs: 1}
data: {train: 3}
expect:
  error: null
  warnings: [default-schedule-overridden]
  traces: []
  findings: [handler-not-called, no-trace, records-everything]
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1-2", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
