name: trainer-not-written-after-sanity-check
description: "Breaks marked-delivered. A marked batch reaches no trace, and no loss is reported, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 0, active: 3}
trainer: {max_epochs: 3}
data: {train: 1, val: 3}
resume_epoch: 2
expect:
  error: null
  warnings: [no-warmup, record-then-none]
  traces: [{batches: ["val:1-2"]}]
  findings: [incorrect-schedule, recording-lost, short-trace]
  timeline:
    - {batches: "sanity:0-1", action: NONE}
    - {batches: "train:0", action: RECORD}
    - {batches: "val:0", action: NONE}
    - {batches: "val:1", action: RECORD}
    - {batches: "val:2", action: RECORD_AND_SAVE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
