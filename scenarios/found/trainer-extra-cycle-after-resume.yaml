name: trainer-extra-cycle-after-resume
description: "Breaks repeat-honoured. A trace holds a batch from after the last cycle that repeat allows, after the run resumes from a checkpoint."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 1, repeat: 2}
trainer: {max_epochs: 2}
data: {train: 2}
resume_epoch: 1
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:1"]}]
  findings: [repeat-ignored]
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
