name: 2-weight-averaging-control
description: >-
  Without the callback nothing is copied.
stack: {torch: 1.8.0, lightning: 1.2.5}
host: lightning
profiler: {kind: advanced}
trainer: {max_epochs: 2}
data: {train: 8}
expect:
  confirmed: torch 1.8.0, Lightning 1.2.5
  error: null
  warnings: []
  traces: []
  findings: []
