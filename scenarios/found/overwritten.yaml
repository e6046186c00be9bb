name: overwritten
description: Breaks no-overwrite. A trace replaces an earlier one at the same path.
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 0, active: 2}
  handler: fixed_path
loop: {steps: 3}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:2"]}]
  findings: [short-trace, trace-overwritten]
  timeline:
    - {batches: "train:0", action: RECORD}
    - {batches: "train:1", action: RECORD_AND_SAVE}
    - {batches: "train:2", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
