name: evaluation-in-window
description: Evaluation follows on_step_end, so it lands in the next step of the schedule.
host: transformers
profiler:
  schedule: {wait: 1, warmup: 1, active: 4, repeat: 1}
  handler: tensorboard
transformers: {max_steps: 12, eval_strategy: steps, eval_steps: 4}
data: {train: 16, val: 2}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:2-3", "val:0-1", "train:4-5"]}]
  findings: [long-trace, mixed-phases]
  code_set: 2
  confirmed: torch 2.14.1, transformers 5.9.0
