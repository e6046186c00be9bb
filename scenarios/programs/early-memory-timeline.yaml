name: early-memory-timeline
description: The memory timeline is exported inside the with block, before the recording stops.
host: script
source: pytorch/pytorch#109947
profiler:
  extra_arguments: {record_shapes: true, profile_memory: true, with_stack: true}
script: [create, start, batch, export_memory_timeline, leave]
expect:
  error: profile-not-finished
  warnings: []
  traces: []
  findings: [job-fails]
  code_set: 2
  confirmed: torch 2.14.1
