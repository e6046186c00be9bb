# Each scans the whole repository, since a change to a module or a fragment changes the jobs that use it.
- id: profsim
  name: profsim
  description: Check each job that uses a PyTorch profiler, with the installed profsim command.
  entry: profsim scan
  language: system
  pass_filenames: false
  types: [text]
- id: profsim-from-source
  name: profsim
  description: The same, with a profsim that is built from this revision on first use.
  entry: tools/run scan
  language: script
  pass_filenames: false
  types: [text]
