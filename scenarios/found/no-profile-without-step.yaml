name: no-profile-without-step
description: "Breaks job-survives. The job fails on reading a profiler that never left NONE, since step() is never called."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 1, warmup: 0, active: 1}
loop:
  steps: 1
  then: [key_averages]
faults: {stop_at: "train:0"}
expect:
  error: no-profile
  warnings: [no-warmup]
  traces: []
  findings: [job-fails, no-trace]
  timeline: [{batches: "train:0", action: NONE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
