name: Verify
description: Proves that a pull request meets its acceptance criteria and that its guards are really reached.
branding:
  icon: shield
  color: green

inputs:
  token:
    description: Reads the pull request, and writes the check run, the comment and the label.
    default: ${{ github.token }}
  owners-token:
    description: Reads team memberships, which the workflow's own token cannot. Give it to the publishing job only.
  mode:
    description: enforce or observe. By default the policy says; with no policy, Verify observes.
  step:
    description: run checks and writes nothing, publish posts that report and runs no code, all does both for trusted branches.
    default: all
  report:
    description: The path of the JSON report, which run writes and publish reads. By default it is in the runner's temporary folder.
  working-directory:
    description: The project's folder in the checkout.
  workflow:
    description: The file name of the workflow with the step run, which /verify rerun starts again.
    default: verify.yml
  app-slug:
    description: The App that the token belongs to, if it is not the workflow's own.
    default: github-actions

outputs:
  verdict:
    description: The verdict, such as verified or needs-human.
    value: ${{ steps.verify.outputs.verdict }}
  report:
    description: The path of the JSON report.
    value: ${{ steps.verify.outputs.report }}

runs:
  using: composite
  steps:
    - id: release
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/install.sh" download
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: cache
      if: steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.release.outputs.binary }}
        key: ${{ steps.release.outputs.key }}
    - if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/install.sh" build
    # Saved now, not at the job's end, by when a pull request's code could have replaced it.
    - if: steps.release.outputs.found != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.release.outputs.binary }}
        key: ${{ steps.release.outputs.key }}

    - id: verify
      shell: bash
      run: exec "$VERIFY_BINARY"
      env:
        VERIFY_BINARY: ${{ steps.release.outputs.binary }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_OWNERS_TOKEN: ${{ inputs.owners-token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_STEP: ${{ inputs.step }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_WORKFLOW: ${{ inputs.workflow }}
        INPUT_APP_SLUG: ${{ inputs.app-slug }}
