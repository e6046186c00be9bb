name: unmarked-written-after-step-while-stopped
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, once step() is called on a stopped profiler."
stack: {torch: "2.14.1"}
host: script
profiler:
  schedule: {wait: 1, warmup: 0, active: 1}
  handler: tensorboard
script: [step, batch, step]
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0"]}]
  findings: []
  timeline: [{batches: "train:0", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
