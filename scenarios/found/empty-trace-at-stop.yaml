name: empty-trace-at-stop
description: "Breaks no-empty-trace. A trace holds no batch, since the profiler stops just after a window opens."
stack: {torch: "2.14.1"}
host: loop
profiler: {handler: tensorboard}
loop: {steps: 0}
expect:
  error: null
  warnings: []
  traces: [{batches: []}]
  findings: [no-trace]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
