# profsim record profiler/examples/three-phases.yaml --out traces
name: three-phases
host: lightning
profiler:
  policy: safe
  schedule: {wait: 1, warmup: 1, active: 3, repeat: 1}
trainer: {max_epochs: 1}
data: {train: 100, val: 5, test: 5}
calls: [fit, test]
