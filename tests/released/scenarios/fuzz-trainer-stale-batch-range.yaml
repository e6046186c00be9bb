name: trainer-stale-batch-range
description: Breaks no-stale-range. The range around a batch outlives the recording that it opened in.
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 1}
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0"]}, {batches: ["val:0"]}]
  findings: [stale-range]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0", action: RECORD_AND_SAVE}
    - {batches: "val:0", action: RECORD_AND_SAVE}
  confirmed: false
