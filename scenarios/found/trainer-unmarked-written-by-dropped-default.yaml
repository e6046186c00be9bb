name: trainer-unmarked-written-by-dropped-default
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, since a short phase makes the trainer drop its default schedule."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1}
data: {train: 2}
expect:
  error: null
  warnings: [default-schedule-overridden]
  traces: [{batches: ["train:1"]}]
  findings: [records-everything, short-trace]
  timeline: [{batches: "train:0", action: NONE}, {batches: "train:1", action: RECORD}]
  confirmed: "torch 2.14.1, Lightning 2.6.6"
