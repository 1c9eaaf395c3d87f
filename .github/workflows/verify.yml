# Runs the pull request's code, so it holds no write permission and no secret.
# verify-publish.yml posts the result.
name: Verify

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, ready_for_review, labeled, unlabeled]
  merge_group:

permissions: {}

jobs:
  run:
    # A label needs no check. The end of the skipped run tells verify-publish.yml of it.
    if: github.event.action != 'labeled' && github.event.action != 'unlabeled'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    concurrency:
      group: verify-run-${{ github.event.pull_request.number || github.sha }}
      cancel-in-progress: true
    permissions:
      checks: read
      contents: read
      issues: read
      pull-requests: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      # The pull request's own Verify checks it. The default branch's publishes.
      - id: verify
        uses: ./
        with:
          step: run
      - if: ${{ !cancelled() && steps.verify.outputs.report != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: verify-report
          path: ${{ steps.verify.outputs.report }}
          overwrite: true
