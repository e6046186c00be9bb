name: profsim scan
description: Check each job that uses a PyTorch profiler, and annotate the lines that go wrong.
inputs:
  paths:
    description: The files and folders to scan, one on each line.
    default: .
  strict:
    description: With true, warnings fail too, as does a job that cannot be told.
    default: "false"
  sarif:
    description: Also write a SARIF log to this file.
    default: ""
  command:
    description: An installed profsim to run. Without one, this revision is built, which takes some minutes.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        SCAN_PATHS: ${{ inputs.paths }}
        SCAN_STRICT: ${{ inputs.strict }}
        SCAN_SARIF: ${{ inputs.sarif }}
        SCAN_COMMAND: ${{ inputs.command }}
      run: '"$GITHUB_ACTION_PATH/tools/github-action"'
