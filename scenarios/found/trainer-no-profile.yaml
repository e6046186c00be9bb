name: trainer-no-profile
description: Breaks job-survives. The job fails on reading a profiler that never left NONE.
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1, limit_train_batches: 0}
data: {train: 1}
expect:
  error: no-profile
  warnings: []
  traces: []
  findings: [job-fails, no-trace]
  timeline: []
  confirmed: "torch 2.14.1, Lightning 2.6.6"
