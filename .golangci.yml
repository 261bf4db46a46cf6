version: "2"

run:
  build-tags: [webkit2_41]
  allow-serial-runners: true # a second checkout waits its turn

linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  exclusions:
    paths: [frontend]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [frontend]

issues:
  max-same-issues: 0
  max-issues-per-linter: 0
