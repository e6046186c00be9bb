name: trainer-extra-cycle-in-later-call
description: "Breaks repeat-honoured. A trace holds a batch from after the last cycle that repeat allows, since each Trainer call counts its steps from 0 again."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 1, active: 1, repeat: 1}
trainer: {max_epochs: 1}
data: {val: 2}
calls: [validate, validate]
expect:
  error: null
  warnings: []
  traces: [{batches: ["val:1"]}, {batches: ["val:3"]}]
  findings: []
  timeline:
    - {batches: "val:0", action: NONE}
    - {batches: "val:1", action: RECORD_AND_SAVE}
    - {batches: "val:2", action: NONE}
    - {batches: "val:3", action: RECORD_AND_SAVE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
