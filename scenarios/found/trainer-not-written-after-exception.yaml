name: trainer-not-written-after-exception
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, after an exception."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler: {schedule: none}
trainer: {max_epochs: 1}
data: {train: 1}
faults: {raise_at: "train:0"}
expect:
  error: injected-failure
  warnings: []
  traces: []
  findings: [no-trace, recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
