name: accelerate-block-per-epoch
host: accelerate
profiler:
  schedule: {wait: 1, warmup: 1, active: 2, repeat: 1}
accelerate: {output_trace_dir: traces, blocks: 3}
loop: {steps: 6}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:14-15"]}]
  findings: [trace-overwritten]
