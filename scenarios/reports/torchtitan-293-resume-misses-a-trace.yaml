name: torchtitan-293-resume-misses-a-trace
description: >-
  The step number is set after start(), so the first batch runs under step 0's action. Resuming at 9 with
  a period of 10 loses the trace of that batch.
source: "pytorch/torchtitan#293"
stack: {torch: 2.14.1}
host: loop
profiler:
  schedule: {wait: 6, warmup: 3, active: 1}
  handler: tensorboard
loop: {steps: 11, resume_step: 9}
expect:
  confirmed: torch 2.14.1
  error: null
  warnings: []
  traces:
    - {batches: ["train:10"], steps: [19]}
  findings: [resume-moves-window]
