GO ?= go
FUZZTIME ?= 30s
GOLANGCI_LINT ?= golangci-lint
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: dist build abi plugins fixtures docs machines answers cover test race fuzz test-network test-vm lint bench

build: plugins
	$(GO) build -o bin/ ./cmd/...

# Makes the SDKs' messages and the tables of sdk/ABI.md from the declarations in sdk/abi.
abi:
	$(GO) run ./tools/abigen

# Rebuilds the built-in Wasm modules if their sources have changed.
plugins: abi
	$(GO) run ./tools/buildplugins

docs: plugins
	$(GO) generate ./runtime/internal/author/manual

# Archives, Debian packages and checksums, in dist/.
dist: plugins
	GO='$(GO)' tools/dist $(PLATFORMS)

# Downloads what the tests on booted machines need. Until then they are skipped.
machines:
	tools/booted --download
	for list in $$(find . -path '*/testdata/*' -name packages -type f); do BOOTED_PACKAGES=$$list tools/booted --download || exit; done

# Records Ansible's answers to the differential suites again. SUITES='apt|pip' picks some.
answers:
	$(GO) test -timeout 3h ./tools/differential -run 'TestSuites/^($(or $(SUITES),.*))$$' -rerecord

# What the end-to-end tests reach, the built-in Wasm modules included.
cover:
	tools/cover

test:
	$(GO) test -timeout 25m ./...

# The packages whose goroutines share state. Of hostfuncs and transport, whose other tests
# take minutes under the detector, it runs those in which calls overlap.
CONCURRENT = ./internal/value ./transport/internal/shell ./transport/internal/wsman \
	$(addprefix ./runtime/internal/,base/secret base/virtual lang load/facts load/inventory load/lookup load/source \
		record/journal run/engine run/sched run/task show/output)
OVERLAPPING = AnotherCallsHandle|AFaultFailsOnlyTheCallsInFlight|ManyWritersOfOneFile|TasksOnOneHostRunSideBySide|ResetSparesOtherTasks

race:
	$(GO) test -race $(CONCURRENT)
	$(GO) test -race -run '^Test($(OVERLAPPING))$$' ./hostfuncs ./transport

# Runs each fuzz target for FUZZTIME. TARGETS='Meter|INI' picks some.
fuzz:
	grep -rEo --include='*_test.go' '^func Fuzz($(or $(TARGETS),\w+))\b' . | while IFS=': ' read -r file _ target; do \
		echo "$$target in $$file"; \
		$(GO) test "$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) || exit; \
	done

# The cluster, with Temporal, workers and hosts in network namespaces whose links are cut. It needs root.
test-network:
	$(GO) test ./cmd/drover-cluster -run '^TestNetworkFaults$$' -count 1 -v -cut-links

# Debian's kernel under qemu, with SELinux. It needs root, and is not part of CI.
test-vm: build
	tools/test-vm

lint:
	$(GO) vet ./...
	GOOS=wasip1 GOARCH=wasm $(GO) vet ./sdk ./sdk/abi ./sdk/internal/... ./plugins/cmd/core ./plugins/cmd/extras ./plugins/cmd/starlark
	$(GOLANGCI_LINT) run
	$(MAKE) -C examples/plugins lint

# Rebuilds the example modules that are kept in examples/plugins/built.
fixtures:
	$(MAKE) -C examples/plugins

# ROWS=converge,loop runs only those rows. MITOGEN=DIR adds Mitogen from a copy of it.
# SOURCES=DIR adds the whole projects, from checkouts of what their sources.tsv lists.
bench: build
	$(GO) run ./bench -rows '$(ROWS)' -mitogen '$(MITOGEN)' -sources '$(SOURCES)' -subjects '$(value SUBJECTS)'
