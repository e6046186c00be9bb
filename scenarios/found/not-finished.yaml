name: not-finished
description: Breaks job-survives. The job fails on reading a recording that has not stopped.
stack: {torch: "2.14.1"}
host: script
script: [start, export_chrome_trace]
expect:
  error: profile-not-finished
  warnings: []
  traces: []
  findings: [job-fails]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
