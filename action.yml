name: firedrill
description: Starts a service on real dependencies, breaks them, and replays recordings before a merge.
branding:
  icon: alert-triangle
  color: orange

inputs:
  command:
    description: "`verify`, `audit`, or `report` to merge shards."
    default: verify
  args:
    description: More arguments, such as `--explore --upgrade`. Quotes group words; no shell reads them.
    default: ""
  working-directory:
    description: Where to run.
    default: .
  base:
    description: The branch whose drills must not be loosened. Defaults to the base of the pull request or merge group; `none` turns the guard off.
    default: ""
  shard:
    description: "`i/n`, to run a share of the drill files."
    default: ""
  self-approval:
    description: Whether the author of a pull request may approve its digest. For a repository with one maintainer.
    default: "false"
  token:
    description: Reads the pull request's labels and comments. The step that runs the service does not get it.
    default: ${{ github.token }}

outputs:
  reports:
    description: The folder that holds the JSON, JUnit, SARIF, Markdown and HTML reports.
    value: ${{ steps.run.outputs.reports }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.run.outputs.json }}
  sarif:
    description: The path of the SARIF report.
    value: ${{ steps.run.outputs.sarif }}
  exit-code:
    description: The exit code of firedrill.
    value: ${{ steps.run.outputs.exit-code }}
  digest:
    description: The digest of what the branch loosens, if anything.
    value: ${{ steps.run.outputs.digest }}

runs:
  using: composite
  # Inputs travel in the environment alone, so that none is ever read as shell.
  steps:
    - id: approval
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/approval.js"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SELF_APPROVAL: ${{ inputs.self-approval }}
        INPUT_TOKEN: ${{ inputs.token }}
    - id: run
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/run.js"
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_APPROVED: ${{ steps.approval.outputs.digests }}
