name: trainer-left-running-after-exception
description: "Breaks ends-idle. The job ends with the recorder still in use, after an exception."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1}
data: {train: 1}
faults: {raise_at: "train:0"}
expect:
  error: injected-failure
  warnings: [default-schedule-overridden]
  traces: []
  findings: [no-trace, records-everything]
  timeline: [{batches: "train:0", action: NONE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
