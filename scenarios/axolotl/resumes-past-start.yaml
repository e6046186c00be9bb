name: axolotl-resumes-past-start
description: >-
  The start is an exact count of steps, which a resumed run has passed.
host: axolotl
axolotl: {profiler_steps: 5, profiler_steps_start: 2}
data: {train: 20}
resume_step: 3
expect:
  confirmed: replayed on torch 2.14.1
  error: null
  traces: []
  findings: [no-trace]
