stack: {torch: 2.5.1, lightning: 2.6.6}
host: lightning
profiler:
  schedule: {wait: 2, warmup: 1, active: 2, repeat: 5}
  dirpath: logs
  filename: perf
  extra_arguments: {with_flop: true}
trainer: {max_epochs: 2, limit_train_batches: 0.5, accumulate_grad_batches: 2}
data: {train: 40}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:3-4"]}]
  findings: [ignored-argument, repeat-ignored]
