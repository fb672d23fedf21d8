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
        cli: # a client of the library, with few ways around it
          list-mode: lax
          files: ["${base-path}/runtime/cli/**", "!$test"]
          allow:
            - github.com/drover-run/drover/internal/problem
            - github.com/drover-run/drover/runtime$
            - github.com/drover-run/drover/runtime/internal/author/manual
            - github.com/drover-run/drover/runtime/internal/base/config
            - github.com/drover-run/drover/runtime/internal/command
            - github.com/drover-run/drover/runtime/internal/project$
            - github.com/drover-run/drover/runtime/internal/record/simulate
            - github.com/drover-run/drover/runtime/internal/show/output
            - github.com/drover-run/drover/runtime/internal/show/report
            - github.com/drover-run/drover/sdk/abi
          deny: [{ pkg: github.com/drover-run/drover, desc: runtime/cli works through package runtime and the command floor }]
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
        # The floors of runtime/internal, from the bottom up. Each imports itself and those below.
        floor-base:
          list-mode: lax
          files: ["${base-path}/runtime/internal/base/**", "!$test"]
          allow: [&base github.com/drover-run/drover/runtime/internal/base]
          deny: &leaf
            - &upward { pkg: github.com/drover-run/drover/runtime, desc: a floor imports only downward }
            - { pkg: github.com/drover-run/drover/hostfuncs, desc: nothing up to load links Wasm or reaches a host }
            - { pkg: github.com/drover-run/drover/plugins, desc: nothing up to load links Wasm or reaches a host }
            - { pkg: github.com/drover-run/drover/transport, desc: nothing up to load links Wasm or reaches a host }
        floor-lang:
          list-mode: lax
          files: ["${base-path}/runtime/internal/lang/**", "!$test"]
          allow: [*base, &lang github.com/drover-run/drover/runtime/internal/lang]
          deny: *leaf
        floor-load:
          list-mode: lax
          files: ["${base-path}/runtime/internal/load/**", "!$test"]
          allow: [*base, *lang, &load github.com/drover-run/drover/runtime/internal/load]
          deny: *leaf
        floor-action:
          list-mode: lax
          files: ["${base-path}/runtime/internal/action/**", "!$test"]
          allow: [*base, *lang, *load, &action github.com/drover-run/drover/runtime/internal/action]
          deny: [*upward]
        floor-target:
          list-mode: lax
          files: ["${base-path}/runtime/internal/target/**", "!$test"]
          allow: [*base, *lang, *load, *action, &target github.com/drover-run/drover/runtime/internal/target]
          deny: [*upward]
        floor-project:
          list-mode: lax
          files: ["${base-path}/runtime/internal/project/**", "!$test"]
          allow: [*base, *lang, *load, *action, *target, &project github.com/drover-run/drover/runtime/internal/project]
          deny: [*upward]
        floor-run:
          list-mode: lax
          files: ["${base-path}/runtime/internal/run/**", "!$test"]
          allow: [*base, *lang, *load, *action, *target, *project, &run github.com/drover-run/drover/runtime/internal/run]
          deny: [*upward]
        floor-record:
          list-mode: lax
          files: ["${base-path}/runtime/internal/record/**", "!$test"]
          allow: [*base, *lang, *load, *action, *target, *project, *run, &record github.com/drover-run/drover/runtime/internal/record]
          deny: [*upward]
        floor-show:
          list-mode: lax
          files: ["${base-path}/runtime/internal/show/**", "!$test"]
          allow: [*base, *lang, *load, *action, *target, *project, *run, *record, &show github.com/drover-run/drover/runtime/internal/show]
          deny: [*upward]
        floor-author:
          list-mode: lax
          files: ["${base-path}/runtime/internal/author/**", "!$test"]
          allow: [*base, *lang, *load, *action, *target, *project, *run, *record, *show, &author github.com/drover-run/drover/runtime/internal/author]
          deny: [*upward]
        floor-command:
          list-mode: lax
          files: ["${base-path}/runtime/internal/command/**", "!$test"]
          allow: [*base, *lang, *load, *action, *target, *project, *run, *record, *show, *author, &command github.com/drover-run/drover/runtime/internal/command]
          deny: [*upward]
        temporal:
          list-mode: lax
          files: ["$all", "!${base-path}/cmd/drover-cluster/**"]
          deny: [{ pkg: go.temporal.io, desc: only drover-cluster links Temporal }]

formatters:
  enable: [gofmt]
