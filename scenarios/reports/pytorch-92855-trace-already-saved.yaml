name: pytorch-92855-trace-already-saved
description: >-
  The handler has written the trace, and a recording can be written only once.
source: "pytorch/pytorch#92855"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: default
  handler: tensorboard
loop: {steps: 5, then: [export_chrome_trace]}
expect:
  confirmed: torch 2.14.1
  error: trace-already-saved
  warnings: []
  traces:
    - {batches: ["train:0-4"]}
  findings: [job-fails]
