name: left-running-after-exception
description: "Breaks ends-idle. The job ends with the recorder still in use, after an exception."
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
