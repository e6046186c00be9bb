name: no-profile
description: Breaks job-survives. The job fails on reading a profiler that never left NONE.
stack: {torch: "2.14.1"}
host: script
script: [key_averages]
expect:
  error: no-profile
  warnings: []
  traces: []
  findings: [job-fails, no-trace]
  timeline: []
  confirmed: false
