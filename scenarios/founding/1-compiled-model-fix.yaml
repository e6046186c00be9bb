name: 1-compiled-model-fix
description: >-
  With no module ranges the compiled model runs. That release's conda-forge build ignores schedules, so
  only the absence of the error was confirmed.
source: "Lightning-AI/pytorch-lightning#19253"
stack: {torch: 2.1.2, lightning: 2.1.4}
host: lightning
profiler:
  schedule: {wait: 10, warmup: 1, active: 1, repeat: 1}
  record_module_names: false
trainer: {max_epochs: 3}
data: {train: 32, val: 32}
model: {compiled: true}
expect:
  confirmed: torch 2.1.2, Lightning 2.1.4 (the error alone)
  error: null
  warnings: []
  traces:
    - {batches: ["train:11"]}
    - {batches: ["val:9"]}
  findings: []
