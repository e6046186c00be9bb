name: trainer-overwritten
description: Breaks no-overwrite. A trace replaces an earlier one at the same path.
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler: {handler: fixed_path}
trainer: {max_epochs: 1}
data: {val: 5}
calls: [validate, validate]
expect:
  error: null
  warnings: []
  traces: [{batches: ["val:7-9"]}]
  findings: [trace-overwritten]
  timeline:
    - {batches: "val:0", action: NONE}
    - {batches: "val:1", action: WARMUP}
    - {batches: "val:2-3", action: RECORD}
    - {batches: "val:4", action: RECORD_AND_SAVE}
    - {batches: "val:5", action: NONE}
    - {batches: "val:6", action: WARMUP}
    - {batches: "val:7-8", action: RECORD}
    - {batches: "val:9", action: RECORD_AND_SAVE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
