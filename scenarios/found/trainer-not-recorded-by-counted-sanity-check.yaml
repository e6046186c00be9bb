name: trainer-not-recorded-by-counted-sanity-check
description: "Breaks marked-delivered. A marked batch is not recorded, since sanity batches count as validation steps."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 1, active: 1}
  handler: uncalled
trainer: {max_epochs: 1}
data: {train: 1, val: 2}
expect:
  error: null
  warnings: []
  traces: []
  findings: [handler-not-called, no-trace]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "sanity:1", action: RECORD_AND_SAVE}
    - {batches: "train:0", action: NONE}
    - {batches: "val:0", action: RECORD_AND_SAVE}
    - {batches: "val:1", action: NONE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
