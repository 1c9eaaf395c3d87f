version: "2"

run:
  timeout: 10m

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, nilerr, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        vocabulary:
          files: ["${base-path}/evidence/*.go", "!$test"]
          deny:
            - {pkg: github.com/org/verify-action, desc: the vocabulary imports nothing of ours}
        no-io:
          files: ["${base-path}/loop/**", "${base-path}/checks/**", "${base-path}/internal/compare/**", "!$test"]
          deny:
            - {pkg: os, desc: this package does no I/O}
            - {pkg: net/http, desc: this package does no I/O}
            - {pkg: github.com/org/verify-action/internal/engine, desc: this package does no I/O}
        one-github-client:
          files: ["!${base-path}/internal/github/**"]
          deny:
            - {pkg: github.com/google/go-github, desc: go through internal/github}
            - {pkg: github.com/bradleyfalzon/ghinstallation, desc: go through internal/github}
        github-at-the-edge:
          files:
            - "!${base-path}/cmd/action/**"
            - "!${base-path}/cmd/app/**"
            - "!${base-path}/internal/action/**"
            - "!${base-path}/internal/app/**"
            - "!${base-path}/internal/github/**"
            - "!${base-path}/internal/hosted/**"
            - "!${base-path}/internal/review/**"
            - "!$test"
          deny:
            - {pkg: github.com/org/verify-action/internal/github, desc: the engine and the local command know nothing of GitHub}
            - {pkg: github.com/org/verify-action/internal/review, desc: the engine and the local command know nothing of GitHub}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
