version: "2"

run:
  build-tags: [webkit2_41]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars]
  settings:
    depguard:
      # Under backend/, a package imports only from the rows below its own. Each rule names a row, and all that lies
      # beneath it; $ ends a name, so that tool$ is not tool/builtin. Tests may reach anywhere.
      rules:
        wails:
          files: ["**/backend/**"]
          deny:
            - { pkg: github.com/wailsapp, desc: only the root package imports Wails }
        front:
          list-mode: lax
          files:
            - "**/backend/api/*.go"
            - "**/backend/cli/*.go"
            - "**/backend/eval/*.go"
            - "!$test"
          allow:
            - loopagent/backend/host
            - loopagent/backend/engine
            - loopagent/backend/prompt
            - loopagent/backend/check
            - loopagent/backend/mcp
            - loopagent/backend/run
            - loopagent/backend/journal
            - loopagent/backend/models
            - loopagent/backend/event
            - loopagent/backend/tool
            - loopagent/backend/llm
            - loopagent/backend/checkpoint
            - loopagent/backend/skill
            - loopagent/backend/terminal
            - loopagent/backend/outline
            - loopagent/backend/search
            - loopagent/backend/notify
            - loopagent/backend/viewstate
            - loopagent/backend/tray
            - loopagent/backend/desktop
            - loopagent/backend/policy
            - loopagent/backend/workspace
            - loopagent/backend/proc
            - loopagent/backend/config
            - loopagent/backend/secret
            - loopagent/backend/store
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        host:
          list-mode: lax
          files:
            - "**/backend/host/*.go"
            - "!$test"
          allow:
            - loopagent/backend/engine
            - loopagent/backend/prompt
            - loopagent/backend/check
            - loopagent/backend/mcp
            - loopagent/backend/run
            - loopagent/backend/journal
            - loopagent/backend/models
            - loopagent/backend/event
            - loopagent/backend/tool
            - loopagent/backend/llm
            - loopagent/backend/checkpoint
            - loopagent/backend/skill
            - loopagent/backend/terminal
            - loopagent/backend/outline
            - loopagent/backend/search
            - loopagent/backend/notify
            - loopagent/backend/viewstate
            - loopagent/backend/tray
            - loopagent/backend/desktop
            - loopagent/backend/policy
            - loopagent/backend/workspace
            - loopagent/backend/proc
            - loopagent/backend/config
            - loopagent/backend/secret
            - loopagent/backend/store
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        engine:
          list-mode: lax
          files:
            - "**/backend/engine/*.go"
            - "!$test"
          allow:
            - loopagent/backend/prompt
            - loopagent/backend/check
            - loopagent/backend/mcp
            - loopagent/backend/run
            - loopagent/backend/journal
            - loopagent/backend/models
            - loopagent/backend/event
            - loopagent/backend/tool
            - loopagent/backend/llm
            - loopagent/backend/checkpoint
            - loopagent/backend/skill
            - loopagent/backend/terminal
            - loopagent/backend/outline
            - loopagent/backend/search
            - loopagent/backend/notify
            - loopagent/backend/viewstate
            - loopagent/backend/tray
            - loopagent/backend/desktop
            - loopagent/backend/policy
            - loopagent/backend/workspace
            - loopagent/backend/proc
            - loopagent/backend/config
            - loopagent/backend/secret
            - loopagent/backend/store
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        parts:
          list-mode: lax
          files:
            - "**/backend/prompt/*.go"
            - "**/backend/check/*.go"
            - "**/backend/tool/builtin/*.go"
            - "**/backend/mcp/*.go"
            - "**/backend/skill/runner/*.go"
            - "!$test"
          allow:
            - loopagent/backend/run
            - loopagent/backend/journal
            - loopagent/backend/models
            - loopagent/backend/event
            - loopagent/backend/tool$
            - loopagent/backend/llm
            - loopagent/backend/checkpoint
            - loopagent/backend/skill$
            - loopagent/backend/terminal
            - loopagent/backend/outline
            - loopagent/backend/search
            - loopagent/backend/notify
            - loopagent/backend/viewstate
            - loopagent/backend/tray
            - loopagent/backend/desktop
            - loopagent/backend/policy
            - loopagent/backend/workspace
            - loopagent/backend/proc
            - loopagent/backend/config
            - loopagent/backend/secret
            - loopagent/backend/store
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        state:
          list-mode: lax
          files:
            - "**/backend/run/*.go"
            - "**/backend/journal/*.go"
            - "**/backend/models/*.go"
            - "!$test"
          allow:
            - loopagent/backend/event
            - loopagent/backend/tool$
            - loopagent/backend/llm
            - loopagent/backend/checkpoint
            - loopagent/backend/skill$
            - loopagent/backend/terminal
            - loopagent/backend/outline
            - loopagent/backend/search
            - loopagent/backend/notify
            - loopagent/backend/viewstate
            - loopagent/backend/tray
            - loopagent/backend/desktop
            - loopagent/backend/policy
            - loopagent/backend/workspace
            - loopagent/backend/proc
            - loopagent/backend/config
            - loopagent/backend/secret
            - loopagent/backend/store
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        jobs:
          list-mode: lax
          files:
            - "**/backend/event/*.go"
            - "**/backend/tool/*.go"
            - "**/backend/llm/*/*.go"
            - "**/backend/checkpoint/*.go"
            - "**/backend/skill/*.go"
            - "**/backend/terminal/*.go"
            - "**/backend/outline/*.go"
            - "**/backend/search/*.go"
            - "**/backend/notify/*.go"
            - "**/backend/viewstate/*.go"
            - "**/backend/tray/*.go"
            - "**/backend/desktop/*.go"
            - "!$test"
          allow:
            - loopagent/backend/llm$
            - loopagent/backend/policy
            - loopagent/backend/workspace
            - loopagent/backend/proc
            - loopagent/backend/config
            - loopagent/backend/secret
            - loopagent/backend/store
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        services:
          list-mode: lax
          files:
            - "**/backend/llm/*.go"
            - "**/backend/policy/*.go"
            - "**/backend/workspace/*.go"
            - "**/backend/proc/*.go"
            - "**/backend/config/*.go"
            - "**/backend/secret/*.go"
            - "**/backend/store/*.go"
            - "!$test"
          allow:
            - loopagent/backend/atomicfile
            - loopagent/backend/change
            - loopagent/backend/plan
            - loopagent/backend/keyword
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
        base:
          list-mode: lax
          files:
            - "**/backend/atomicfile/*.go"
            - "**/backend/change/*.go"
            - "**/backend/plan/*.go"
            - "**/backend/keyword/*.go"
            - "!$test"
          deny:
            - { pkg: loopagent/backend/, desc: it is not in a lower row }
  exclusions:
    paths: [frontend]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [frontend]

issues:
  max-same-issues: 0
  max-issues-per-linter: 0
