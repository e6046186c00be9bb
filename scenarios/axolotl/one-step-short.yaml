name: axolotl-one-step-short
description: >-
  The control: five steps are asked for, and four are captured, each with its accumulation.
host: axolotl
axolotl: {profiler_steps: 5, profiler_steps_start: 3, gradient_accumulation_steps: 2}
data: {train: 30}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:6-13"]}]
  findings: []
