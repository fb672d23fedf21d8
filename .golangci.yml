version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  exclusions:
    presets: [std-error-handling]
    rules:
      # Its successor lists no pollers.
      - { linters: [staticcheck], path: launch/workers\.go, text: VersionsInfo is deprecated }
  settings:
    errcheck:
      # These set a field and return their receiver.
      exclude-functions:
        - (*github.com/drover-run/drover/internal/problem.Problem).Fix
        - (*github.com/drover-run/drover/internal/problem.Problem).Suggest
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: exported
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
    # The layers of docs/architecture.md. A folder may import only the parts of
    # this module that its rule allows.
    depguard:
      rules:
        drover:
          list-mode: lax
          files: ["${base-path}/cmd/drover/**", "!$test"]
          allow: [github.com/drover-run/drover/runtime/cli]
          deny: [{ pkg: github.com/drover-run/drover, desc: cmd/drover only calls runtime/cli }]
        cluster:
          list-mode: lax
          files: ["${base-path}/cmd/drover-cluster/**"]
          allow:
            - github.com/drover-run/drover/cmd/drover-cluster
            - github.com/drover-run/drover/internal
            - github.com/drover-run/drover/runtime$
          deny: [{ pkg: github.com/drover-run/drover, desc: drover-cluster uses only the runtime's public API }]
        hostfuncs:
          list-mode: lax
          files: ["${base-path}/hostfuncs/**", "!$test", "!**/testdata/**"]
          allow:
            - github.com/drover-run/drover/hostfuncs
            - github.com/drover-run/drover/internal
            - github.com/drover-run/drover/sdk/abi
            - github.com/drover-run/drover/transport
          deny: [{ pkg: github.com/drover-run/drover, desc: hostfuncs reaches the runtime through interfaces }]
        transport:
          list-mode: lax
          files: ["${base-path}/transport/**"]
          allow:
            - github.com/drover-run/drover/internal
            - github.com/drover-run/drover/sdk/abi
            - github.com/drover-run/drover/transport
          deny: [{ pkg: github.com/drover-run/drover, desc: transport knows no playbook and no Wasm }]
        plugins:
          list-mode: lax
          files: ["${base-path}/plugins/**", "!$test"]
          allow: [github.com/drover-run/drover/plugins, github.com/drover-run/drover/sdk]
          deny: [{ pkg: github.com/drover-run/drover, desc: built-in plugins use only the public SDK }]
        sdk:
          list-mode: strict
          files: ["${base-path}/sdk/**", "!$test"]
          allow: [$gostd, github.com/drover-run/drover/sdk]
        internal:
          list-mode: lax
          files: ["${base-path}/internal/**"]
          allow: [github.com/drover-run/drover/internal]
          deny: [{ pkg: github.com/drover-run/drover, desc: internal holds leaves }]
        seam:
          list-mode: lax
          files: ["${base-path}/runtime/internal/engine/**", "${base-path}/runtime/internal/task/**", "!$test"]
          deny:
            - { pkg: github.com/drover-run/drover/runtime/internal/journal, desc: the journal wraps engine.World }
            - { pkg: github.com/drover-run/drover/runtime/internal/simulate, desc: a simulation wraps engine.World }
        temporal:
          list-mode: lax
          files: ["$all", "!${base-path}/cmd/drover-cluster/**"]
          deny: [{ pkg: go.temporal.io, desc: only drover-cluster links Temporal }]

formatters:
  enable: [gofmt]
