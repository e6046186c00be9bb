name: 3-custom-schedule
description: >-
  Two faults. The sanity batches leave WARMUP in force for train:0, which brings the warning. No trace
  appears because tensorboard_trace_handler is passed without being called.
source: "Lightning-AI/pytorch-lightning#12656"
stack: {torch: 1.11.0, lightning: 1.6.3}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 2, active: 6, repeat: 1}
  handler: uncalled
trainer: {max_epochs: 1}
data: {train: 20, val: 20}
expect:
  confirmed: torch 1.11.0, Lightning 1.6.3
  error: null
  warnings: [warmup-then-none]
  traces: []
  findings: [handler-not-called, incorrect-schedule, no-trace]
