name: no-profile
description: Breaks job-survives. The job fails on reading a profiler that never left NONE.
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 1, warmup: 0, active: 1}
loop:
  steps: 0
  then: [key_averages]
expect:
  error: no-profile
  warnings: [no-warmup]
  traces: []
  findings: [job-fails, no-trace]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
