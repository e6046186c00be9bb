name: trainer-not-recorded-after-sanity-check
description: "Breaks marked-delivered. A marked batch is not recorded, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 0, warmup: 0, active: 1, repeat: 1}
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
faults: {raise_at: "train:0"}
expect:
  error: injected-failure
  warnings: [no-warmup]
  traces: []
  findings: [no-trace]
  timeline: [{batches: "sanity:0", action: NONE}, {batches: "train:0", action: NONE}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
