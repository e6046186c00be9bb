name: axolotl-starts-after-the-end
description: >-
  The run has 5 optimizer steps, although it has 20 batches.
host: axolotl
axolotl: {profiler_steps: 3, profiler_steps_start: 10, gradient_accumulation_steps: 4}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: []
  findings: [no-trace]
