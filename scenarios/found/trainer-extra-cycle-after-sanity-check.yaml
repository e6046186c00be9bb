name: trainer-extra-cycle-after-sanity-check
description: "Breaks repeat-honoured. A trace holds a batch from after the last cycle that repeat allows, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 3, repeat: 1}
trainer: {max_epochs: 3, check_val_every_n_epoch: 2}
data: {train: 2, val: 1}
resume_epoch: 2
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0-1"]}]
  findings: [short-trace]
  timeline: [{batches: "sanity:0", action: NONE}, {batches: "train:0-1", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
