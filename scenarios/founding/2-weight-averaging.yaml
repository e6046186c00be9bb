name: 2-weight-averaging
description: >-
  Stochastic weight averaging deep-copies the module, and with it the advanced profiler, whose open
  cProfile object cannot be pickled.
stack: {torch: 1.8.0, lightning: 1.2.5}
host: lightning
profiler: {kind: advanced}
trainer: {max_epochs: 2}
data: {train: 8}
callbacks: [swa]
expect:
  confirmed: torch 1.8.0, Lightning 1.2.5
  error: live-profiler-copied
  warnings: []
  traces: []
  findings: [job-fails]
