name: trainer-mixed-trace-after-sanity-check
description: "Breaks no-mixed-trace. A trace holds batches of two phases, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler: {schedule: none}
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
expect:
  error: null
  warnings: []
  traces: [{batches: ["sanity:0", "train:0", "val:0"]}]
  findings: [mixed-phases]
  timeline:
    - {batches: "sanity:0", action: RECORD}
    - {batches: "train:0", action: RECORD}
    - {batches: "val:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
