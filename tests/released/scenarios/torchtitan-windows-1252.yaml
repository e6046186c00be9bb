# café, as Windows-1252 saves it
host: torchtitan
torchtitan: {steps: 20, profile_freq: 10}
resume_step: 9
ranks: 2
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:10"]}]
  findings: [resume-moves-window]
