name: not-written-without-stop
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, since stop() is never called."
stack: {torch: "2.14.1"}
host: script
profiler: {handler: tensorboard}
script: [start, batch]
expect:
  error: null
  warnings: []
  traces: []
  findings: [no-trace, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
