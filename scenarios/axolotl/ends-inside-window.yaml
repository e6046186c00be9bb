name: axolotl-ends-inside-window
description: >-
  The end of training saves the steps that there were.
host: axolotl
axolotl: {profiler_steps: 5, profiler_steps_start: 4, max_steps: 6}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:4-5"]}]
  findings: [short-trace]
