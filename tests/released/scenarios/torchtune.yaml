name: torchtune-every-rank-is-zero
host: torchtune
stack: {torchtune: 0.6.1}
torchtune:
  recipe: full_finetune_distributed
  epochs: 1
  gradient_accumulation_steps: 1
  wait_steps: 5
  warmup_steps: 3
  active_steps: 2
data: {train: 20}
ranks: 8
expect:
  error: null
  warnings: []
  traces: [{batches: ["train:8-9"]}]
  findings: [rank-collision]
