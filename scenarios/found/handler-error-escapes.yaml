name: handler-error-escapes
description: Breaks job-survives. A trace handler that throws ends the job.
stack: {torch: "2.14.1"}
host: loop
profiler: {handler: tensorboard}
loop: {steps: 1}
faults: {fail_handler_at: "train:0"}
expect:
  error: injected-failure
  warnings: []
  traces: []
  findings: [no-trace]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: false
