name: already-saved
description: Breaks job-survives. The job fails on writing a recording for the second time.
stack: {torch: "2.14.1"}
host: loop
profiler: {handler: tensorboard}
loop:
  steps: 1
  then: [export_chrome_trace]
expect:
  error: trace-already-saved
  warnings: []
  traces: [{batches: ["train:0"]}]
  findings: [job-fails]
  timeline: [{batches: "train:0", action: RECORD}]
  confirmed: false
