version: "2"
run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - nolintlint
    - unconvert
    - usestdlibvars
  disable:
    - govet # make lint runs it by itself
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
