name: trainer-not-recorded-at-first-batch
description: "Breaks marked-delivered. A marked batch is not recorded, since a Trainer call's first batch runs before the schedule is asked."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 1}
trainer: {max_epochs: 1}
data: {train: 2}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:1"]}]
  findings: []
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
