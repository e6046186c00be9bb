name: trainer-unmarked-written-in-later-call
description: "Breaks unmarked-withheld. A trace holds a batch that the schedule did not mark, since each Trainer call counts its steps from 0 again."
stack: {torch: "2.14.1", lightning: "2.6.6"}
host: lightning
trainer: {max_epochs: 2}
data: {train: 5}
calls: [fit, fit]
faults: {stop_at: "train:0"}
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:3-5"]}]
  findings: []
  timeline:
    - {batches: "train:0-1", action: NONE}
    - {batches: "train:2", action: WARMUP}
    - {batches: "train:3-4", action: RECORD}
    - {batches: "train:5", action: RECORD_AND_SAVE}
  confirmed: "torch 2.14.1, Lightning 2.6.6"
