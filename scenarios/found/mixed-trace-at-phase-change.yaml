name: mixed-trace-at-phase-change
description: "Breaks no-mixed-trace. A trace holds batches of two phases, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1"}
host: script
profiler: {handler: tensorboard}
script: [start, batch, phase_val, batch, stop]
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:0", "val:0"]}]
  findings: [mixed-phases]
  timeline: [{batches: "train:0", action: RECORD}, {batches: "val:0", action: RECORD}]
  confirmed: false
