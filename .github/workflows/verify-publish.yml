# Posts the result of verify.yml and obeys /verify commands. It can write, also
# for forks, so it must never check out or run a pull request's code. GitHub uses
# the default branch's copy of this file.
name: Verify publish

on:
  workflow_run:
    workflows: [Verify]
    types: [completed]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  publish:
    if: github.event_name == 'workflow_run' || (github.event.issue.pull_request && contains(github.event.comment.body, '/verify'))
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # GitHub keeps one waiting job in a group, so each report has a group of its own.
    concurrency: verify-publish-${{ github.event.issue.number || github.event.workflow_run.id }}
    permissions:
      actions: write # reads the report; restarts or cancels verify.yml on a command
      checks: write
      contents: read
      issues: read
      pull-requests: write
    steps:
      # The default branch, for the Action's source.
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - if: github.event.workflow_run.conclusion == 'success' || github.event.workflow_run.conclusion == 'failure'
        continue-on-error: true # the next step reports a missing report
        uses: actions/download-artifact@v8
        with:
          name: verify-report
          path: ${{ runner.temp }}/verify-report
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - uses: ./
        with:
          step: publish
          report: ${{ runner.temp }}/verify-report/report.json
