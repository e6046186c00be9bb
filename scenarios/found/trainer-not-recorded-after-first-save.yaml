name: trainer-not-recorded-after-first-save
description: "Breaks marked-delivered. A marked batch is not recorded, since a phase is not profiled after its first save."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 2}
data: {train: 5}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:2-4"]}]
  findings: []
  timeline:
    - {batches: "train:0", action: NONE}
    - {batches: "train:1", action: WARMUP}
    - {batches: "train:2-3", action: RECORD}
    - {batches: "train:4", action: RECORD_AND_SAVE}
    - {batches: "train:5-9", action: NONE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
