name: not-written-after-exception
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, after an exception."
stack: {torch: "2.14.1"}
host: script
profiler: {handler: tensorboard}
script: [start, batch, export_chrome_trace]
expect:
  error: profile-not-finished
  warnings: []
  traces: []
  findings: [job-fails, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
