name: trainer-stale-epoch-range
description: Breaks no-stale-range. The range around an epoch outlives the recording that it opened in.
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 1, active: 2}
  handler: none
trainer: {max_epochs: 1}
data: {train: 2, val: 1}
expect:
  error: null
  warnings: []
  traces: []
  findings: [stale-range, summary-is-partial]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0-1", action: RECORD}
    - {batches: "val:0", action: RECORD_AND_SAVE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
