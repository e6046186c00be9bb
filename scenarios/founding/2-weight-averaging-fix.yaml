name: 2-weight-averaging-fix
description: >-
  The simple profiler survives the copy.
stack: {torch: 1.8.0, lightning: 1.2.5}
host: lightning
profiler: {kind: simple}
trainer: {max_epochs: 2}
data: {train: 8}
callbacks: [swa]
expect:
  confirmed: torch 1.8.0, Lightning 1.2.5
  error: null
  warnings: []
  traces: []
  findings: []
