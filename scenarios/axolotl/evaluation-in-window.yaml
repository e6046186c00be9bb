name: axolotl-evaluation-in-window
description: >-
  Four evaluations in an epoch of 12 steps put one after step 3.
host: axolotl
axolotl: {profiler_steps: 5, evals_per_epoch: 4}
data: {train: 12, val: 2}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:0-2", "val:2-3", "train:3"]}]
  findings: [mixed-phases]
