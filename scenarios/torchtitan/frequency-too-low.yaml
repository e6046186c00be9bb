name: torchtitan-frequency-too-low
description: >-
  profile_freq is under the warm-up and the active step together.
host: torchtitan
torchtitan: {steps: 20, profile_freq: 2}
expect:
  confirmed: replayed on torch 2.14.1
  error: invalid-schedule
  warnings: []
  traces: []
  findings: [job-fails]
