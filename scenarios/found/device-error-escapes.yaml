name: device-error-escapes
description: Breaks job-survives. A failed device call ends the job.
stack: {torch: "2.14.1"}
host: loop
loop: {steps: 1}
faults: {fail_stop_at: "train:0"}
expect:
  error: injected-failure
  warnings: []
  traces: []
  findings: [recording-lost]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: false
