name: pytorch-166311-export-while-recording
description: >-
  An abort handler exports before the recording has stopped.
source: "pytorch/pytorch#166311"
stack: {torch: 2.10.0}
host: script
profiler:
  schedule: default
  handler: none
script: [start, batch, batch, export_chrome_trace]
expect:
  confirmed: torch 2.10.0
  error: profile-not-finished
  warnings: []
  traces: []
  findings: [job-fails, recording-lost]
