name: trainer-not-recorded-at-phase-change
description: "Breaks marked-delivered. A marked batch is not recorded, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 1, warmup: 0, active: 1, skip_first_wait: 1}
trainer: {max_epochs: 1}
data: {train: 1, val: 2}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0"]}]
  findings: []
  timeline:
    - {batches: "sanity:0-1", action: NONE}
    - {batches: "train:0", action: RECORD_AND_SAVE}
    - {batches: "val:0-1", action: NONE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
