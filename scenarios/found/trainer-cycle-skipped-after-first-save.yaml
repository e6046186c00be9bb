name: trainer-cycle-skipped-after-first-save
description: "Breaks repeat-honoured. A cycle that repeat asks for is not recorded, since a phase is not profiled after its first save."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
profiler:
  schedule: {wait: 1, warmup: 0, active: 1, repeat: 2}
trainer: {max_epochs: 1}
data: {train: 4}
expect:
  error: null
  warnings: [no-warmup]
  traces: [{batches: ["train:1"]}]
  findings: [repeat-ignored]
  timeline:
    - {batches: "train:0", action: NONE}
    - {batches: "train:1", action: RECORD_AND_SAVE}
    - {batches: "train:2-3", action: NONE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
