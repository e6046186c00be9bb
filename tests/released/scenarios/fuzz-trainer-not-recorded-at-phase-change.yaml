name: trainer-not-recorded-at-phase-change
description: "Breaks marked-delivered. A marked batch is not recorded, since the action that one phase reached is still in force for the next."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 1}
trainer: {max_epochs: 1}
data: {train: 2, val: 1}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0"]}, {batches: ["train:1"]}]
  findings: [stale-range]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0-1", action: RECORD_AND_SAVE}
    - {batches: "val:0", action: NONE}
  confirmed: false
