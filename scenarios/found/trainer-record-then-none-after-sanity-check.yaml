name: trainer-record-then-none-after-sanity-check
description: "Breaks legal-transition. PyTorch warns of RECORD followed by NONE, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 0, active: 2}
trainer: {max_epochs: 1, check_val_every_n_epoch: 2}
data: {train: 1, val: 2}
expect:
  error: null
  warnings: [no-warmup, record-then-none]
  traces: []
  findings: [incorrect-schedule, no-trace, recording-lost]
  timeline: [{batches: "sanity:0-1", action: NONE}, {batches: "train:0", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
