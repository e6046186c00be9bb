name: trainer-mixed-trace-by-dropped-default
description: "Breaks no-mixed-trace. A trace holds batches of two phases, since a short phase makes the trainer drop its default schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1}
data: {train: 1, val: 1}
expect:
  error: null
  warnings: [default-schedule-overridden]
  traces: [{batches: ["train:0", "val:0"]}]
  findings: [mixed-phases, records-everything, short-trace]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "train:0", action: RECORD}
    - {batches: "val:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
