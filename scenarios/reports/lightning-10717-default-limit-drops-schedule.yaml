name: lightning-10717-default-limit-drops-schedule
description: >-
  The guard for short phases took the default limit_train_batches, 1.0, for a count, so every default run
  recorded everything until memory ran out. The batch counts are assumed.
source: "Lightning-AI/pytorch-lightning#10717"
stack: {torch: 1.10.0, lightning: 1.5.4}
host: lightning
trainer: {max_epochs: 3}
data: {train: 60, val: 20}
expect:
  confirmed: false
  error: null
  warnings: [default-schedule-overridden]
  traces:
    - {batches: ["sanity:1", "train:0-59", "val:0-19", "train:60-119", "val:20-39", "train:120-179", "val:40-59"]}
  findings: [long-trace, mixed-phases, records-everything]
