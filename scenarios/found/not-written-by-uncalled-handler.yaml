name: not-written-by-uncalled-handler
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, since tensorboard_trace_handler is passed without being called."
stack: {torch: "2.14.1"}
host: loop
profiler: {handler: uncalled}
loop: {steps: 1}
expect:
  error: null
  warnings: []
  traces: []
  findings: [handler-not-called, no-trace]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
