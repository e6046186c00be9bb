name: torchtitan-phantom-replaces-trace
description: >-
  With no wait and no warm-up, the phantom takes the name of the last real trace.
host: torchtitan
torchtitan: {steps: 4, profile_freq: 2, profiler_warmup: 0, profiler_active: 2}
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:0-1"]}, {batches: []}]
  findings: [empty-trace, trace-overwritten]
