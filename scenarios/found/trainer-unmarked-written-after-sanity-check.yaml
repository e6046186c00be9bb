name: trainer-unmarked-written-after-sanity-check
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, since the action that the sanity check reached is still in force for the next phase."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 1, check_val_every_n_epoch: 2}
data: {train: 1, val: 3}
expect:
  error: null
  warnings: [default-schedule-overridden]
  traces: [{batches: ["train:0"]}]
  findings: [records-everything, short-trace]
  timeline:
    - {batches: "sanity:0", action: NONE}
    - {batches: "sanity:1", action: WARMUP}
    - {batches: "train:0", action: RECORD}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
