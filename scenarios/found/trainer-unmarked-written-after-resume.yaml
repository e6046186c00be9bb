name: trainer-unmarked-written-after-resume
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, after the run resumes from a checkpoint."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 1, warmup: 1, active: 1, skip_first_wait: 1}
trainer: {max_epochs: 2}
data: {train: 2}
resume_epoch: 1
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:1"]}]
  findings: []
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
