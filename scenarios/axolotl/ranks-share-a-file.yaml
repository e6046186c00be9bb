name: axolotl-ranks-share-a-file
description: >-
  No rank is in the name, and every rank writes.
host: axolotl
axolotl: {profiler_steps: 3}
data: {train: 20}
ranks: 8
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: [{batches: ["train:0-1"]}]
  findings: [rank-collision]
