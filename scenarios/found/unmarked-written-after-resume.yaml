name: unmarked-written-after-resume
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, after the run resumes from a checkpoint."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 1, warmup: 0, active: 1, skip_first_wait: 1}
  handler: tensorboard
loop: {steps: 2, resume_step: 1}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0"]}, {batches: ["train:1"]}]
  findings: []
  timeline: [{batches: "train:0-1", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
