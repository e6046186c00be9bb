host: lightning
profiler: {policy: safe, schedule: {wait: 1, warmup: 1, active: 1, repeat: 1}}
trainer: {max_epochs: 1}
data: {train: 4, val: 3}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:2"]}, {batches: ["val:2"]}]
  findings: []
