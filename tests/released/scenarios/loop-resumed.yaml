host: loop
profiler: {schedule: {wait: 1, warmup: 1, active: 3, skip_first: 2, skip_first_wait: 1}, handler: fixed_path, acc_events: true}
loop: {steps: 30, step_every: 2, resume_step: 5, then: [key_averages]}
faults: {stop_at: "train:25"}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:16-21"]}]
  findings: [resume-moves-window, trace-overwritten]
