name: trainer-extra-cycle-at-phase-change
description: "Breaks repeat-honoured. A trace holds a batch from after the last cycle that repeat allows, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 0, active: 1, repeat: 1}
trainer: {max_epochs: 2}
data: {train: 3, val: 1}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:2"]}, {batches: ["train:3"]}]
  findings: []
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0-1", action: NONE}
    - {batches: "train:2", action: RECORD_AND_SAVE}
    - {batches: "val:0", action: NONE}
    - {batches: "train:3", action: RECORD_AND_SAVE}
    - {batches: "train:4-5", action: NONE}
    - {batches: "val:1", action: NONE}
  confirmed: false
