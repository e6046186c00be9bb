name: trainer-handler-error-escapes
description: Breaks job-survives. A trace handler that throws ends the job.
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1}
data: {train: 1}
faults: {fail_handler_at: "train:0"}
expect:
  error: injected-failure
  warnings: [default-schedule-overridden]
  traces: []
  findings: [no-trace, records-everything]
  timeline: [{batches: "train:0", action: NONE}]
  confirmed: false
