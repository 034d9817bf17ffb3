version: "2"

run:
  build-tags: [netgo, osusergo, e2e, platforms]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    # The import rules: see docs/design.md.
    depguard:
      rules:
        settingsedit:
          list-mode: lax
          files: ["${base-path}/settingsedit/**", "!$test"]
          allow: [github.com/vanzik/vanzik/settingsedit]
          deny: [{pkg: github.com/vanzik/vanzik, desc: settingsedit knows nothing of Vanzik}]
        engine:
          list-mode: lax
          files: ["${base-path}/engine/**", "!$test"]
          allow: [github.com/vanzik/vanzik/engine, github.com/vanzik/vanzik/configs] # configs is only data
          deny:
            - {pkg: github.com/vanzik/vanzik, desc: the engine imports no other part}
            - {pkg: net/http, desc: the engine has no network}
            - {pkg: database/sql, desc: the engine has no database}
            - {pkg: os/exec, desc: the engine never runs anything to find out}
        agents:
          list-mode: lax
          files: ["${base-path}/agents/**", "!$test"]
          allow: [github.com/vanzik/vanzik/agents, github.com/vanzik/vanzik/engine, github.com/vanzik/vanzik/settingsedit]
          deny: [{pkg: github.com/vanzik/vanzik, desc: "plugins import only agents, engine and settingsedit"}]
        server:
          list-mode: lax
          files: ["${base-path}/server/**", "!${base-path}/server/internal/testserver/**", "!$test"]
          allow: [github.com/vanzik/vanzik/server, github.com/vanzik/vanzik/engine]
          deny: [{pkg: github.com/vanzik/vanzik, desc: the server imports only the engine}]
        registry:
          list-mode: lax
          files: ["${base-path}/internal/**", "${base-path}/cmd/**", "!$test"]
          allow: [github.com/vanzik/vanzik/agents/registry]
          deny: [{pkg: github.com/vanzik/vanzik/agents/, desc: reach plugins through the registry}]
        relay:
          list-mode: strict
          files: ["${base-path}/internal/enforce/relay/**", "!$test"]
          allow: [os$, syscall$, time$, unsafe$, github.com/vanzik/vanzik/internal/base/version, github.com/vanzik/vanzik/internal/enforce/relay/first]
        # Each area of internal/ imports only the areas after it.
        cli:
          list-mode: lax
          files: ["${base-path}/internal/cli/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/testkit
        daemon:
          list-mode: lax
          files: ["${base-path}/internal/daemon/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/testkit
        doctor:
          list-mode: lax
          files: ["${base-path}/internal/doctor/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/testkit
        tracing:
          list-mode: lax
          files: ["${base-path}/internal/tracing/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/testkit
        codeguard:
          list-mode: lax
          files: ["${base-path}/internal/codeguard/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/tracing
            - pkg: github.com/vanzik/vanzik/internal/testkit
        settings:
          list-mode: lax
          files: ["${base-path}/internal/settings/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/tracing
            - pkg: github.com/vanzik/vanzik/internal/codeguard
            - pkg: github.com/vanzik/vanzik/internal/enforce
            - pkg: github.com/vanzik/vanzik/internal/testkit
        enforce:
          list-mode: lax
          files: ["${base-path}/internal/enforce/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/tracing
            - pkg: github.com/vanzik/vanzik/internal/codeguard
            - pkg: github.com/vanzik/vanzik/internal/settings
            - pkg: github.com/vanzik/vanzik/internal/testkit
        policy:
          list-mode: lax
          files: ["${base-path}/internal/policy/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/tracing
            - pkg: github.com/vanzik/vanzik/internal/codeguard
            - pkg: github.com/vanzik/vanzik/internal/settings
            - pkg: github.com/vanzik/vanzik/internal/enforce
            - pkg: github.com/vanzik/vanzik/internal/testkit
        local:
          list-mode: lax
          files: ["${base-path}/internal/local/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/tracing
            - pkg: github.com/vanzik/vanzik/internal/codeguard
            - pkg: github.com/vanzik/vanzik/internal/settings
            - pkg: github.com/vanzik/vanzik/internal/enforce
            - pkg: github.com/vanzik/vanzik/internal/policy
            - pkg: github.com/vanzik/vanzik/internal/testkit
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          deny:
            - pkg: github.com/vanzik/vanzik/internal/cli
            - pkg: github.com/vanzik/vanzik/internal/daemon
            - pkg: github.com/vanzik/vanzik/internal/doctor
            - pkg: github.com/vanzik/vanzik/internal/tracing
            - pkg: github.com/vanzik/vanzik/internal/codeguard
            - pkg: github.com/vanzik/vanzik/internal/settings
            - pkg: github.com/vanzik/vanzik/internal/enforce
            - pkg: github.com/vanzik/vanzik/internal/policy
            - pkg: github.com/vanzik/vanzik/internal/local
            - pkg: github.com/vanzik/vanzik/internal/testkit
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors.
        # Opening the user's files, running their programs and calling their
        # servers by name is the product's job.
        - G204
        - G304
        - G702
        - G703
        - G704
        # Settings files get the modes that their agents give them.
        - G301
        - G302
        - G306
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gosec, bodyclose]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/vanzik/vanzik]
