name: axolotl-one-step-never-stops
description: >-
  The step to stop at has ended before the profiler starts, so it records until training ends.
host: axolotl
axolotl: {profiler_steps: 1, profiler_steps_start: 2}
data: {train: 20}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:2-19"]}]
  findings: [long-trace]
