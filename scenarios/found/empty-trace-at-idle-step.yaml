name: empty-trace-at-idle-step
description: "Breaks no-empty-trace. A trace holds no batch, since step() is called with no batch before it."
stack: {torch: "2.14.1"}
host: loop
profiler:
  schedule: {wait: 0, warmup: 0, active: 1}
  handler: tensorboard
loop: {steps: 1, step_call: before}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: []}, {batches: ["train:0"]}]
  findings: [empty-trace]
  timeline: [{batches: "train:0", action: RECORD_AND_SAVE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
