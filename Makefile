PREFIX ?= $(HOME)/.local
CACHE := $(CURDIR)/.cache
TOOLS := $(CACHE)/tools
GOLANGCI_LINT := 2.12.2
CC_SAFETY_NET := cc-safety-net@2.4.5
FUZZTIME ?= 30s

# The code guard's analysis needs cgo, which Go turns off where there is no C compiler.
HAVE_CC := $(filter 1,$(shell go env CGO_ENABLED))

# The tests, the programs that they build and the linter all use these flags, so
# that everything is compiled once. The tags leave the C library out of vanzik.
# With -trimpath, checkouts would share cgo's output, which names the files of the
# one that compiled it first, and the linter would look for them there.
TAGS := netgo,osusergo
ONE_COMPILATION := GOFLAGS='-buildvcs=false -tags=$(TAGS) -gcflags=all=-dwarf=false -ldflags=-s'
# Many tests run the built binary, which Go's test cache knows nothing of. Many
# only wait, so more of them run at once than there are processors. `lint` vets.
GO_TEST := $(ONE_COMPILATION) go test -count=1 -timeout 20m -parallel 4 -vet=off
E2E_FILES = $(shell grep -rl --include='*_test.go' --exclude-dir='.?*' '^//go:build e2e' .)
E2E_TESTS = $(shell sed -n 's/^func \(Test[A-Za-z0-9_]*\).*/\1/p' $(E2E_FILES) | paste -sd '|' -)

.PHONY: build install docs dist test-dist test test-binaries test-go test-python test-adapters test-e2e test-platforms test-race lint lint-go lint-python fuzz bench bench-peers

# Like a release's, the programs have no symbol table or debugging data.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/vanzik
ifdef HAVE_CC
	go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/vanzik-scan
else
	@echo "No C compiler was found, so vanzik-scan (the code guard) was not built."
endif

install: build
	install -d $(PREFIX)/bin
	install bin/vanzik* $(PREFIX)/bin

# The command reference, from the commands' help.
docs:
	$(ONE_COMPILATION) go run ./internal/cli/manuals -reference docs/commands.md

# Needs goreleaser and zig.
dist:
	goreleaser release --snapshot --clean

test-dist:
	go test -count=1 -tags e2e -run TestPackages ./e2e

test: test-go test-python

# Tests build these themselves when they are missing or out of date.
test-binaries:
	$(ONE_COMPILATION) go build -o .cache/testbin/ ./cmd/vanzik $(if $(HAVE_CC),./cmd/vanzik-scan)

test-go:
	$(GO_TEST) ./...

test-python:
	$(ONE_COMPILATION) $(MAKE) -C sdk/python test

# The Python SDK inside real frameworks.
test-adapters:
	$(ONE_COMPILATION) $(MAKE) -C sdk/python test-adapters

# Needs npm, and chromium on PATH. It runs only the tests that `test` leaves out.
test-e2e: .cache/npm/ready
	$(GO_TEST) -tags=$(TAGS),e2e -run '^($(E2E_TESTS))$$' $(sort $(dir $(E2E_FILES)))

# The Windows build under Wine, and the arm64 build under QEMU. Debian's packages
# for it are wine, wine64, gcc-mingw-w64-x86-64-win32 and qemu-user.
test-platforms:
	$(GO_TEST) -tags=$(TAGS),platforms ./e2e/platforms

test-race:
	go test -count=1 -race -timeout 30m ./...

lint: lint-go lint-python

# golangci-lint includes the checks of go vet. Its cache holds absolute paths, so
# each checkout has its own.
lint-go: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/bin/golangci-lint
	$(ONE_COMPILATION) GOLANGCI_LINT_CACHE=$(CACHE)/golangci-lint $< run --allow-parallel-runners ./...

lint-python:
	$(MAKE) -C sdk/python lint

# Runs each fuzzer in turn, for FUZZTIME.
fuzz:
	grep -r --include='*_test.go' --exclude-dir='.?*' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x "$$(dirname "$$file")" || exit; \
	done

bench:
	go test -run '^$$' -bench 'Hook' -benchtime 1000x ./internal/enforce/hook

# Add any other Claude Code hook with PEERS="-peer 'name=command args'".
bench-peers:
	npm install --prefix $(CACHE)/peers --no-audit --no-fund --no-package-lock $(CC_SAFETY_NET)
	go test -run '^$$' -bench 'Peers' -benchtime 100x ./internal/enforce/hook \
		-peer 'cc-safety-net=$(CACHE)/peers/node_modules/.bin/cc-safety-net hook --claude-code' $(PEERS)

.cache/npm/ready: e2e/package.json
	mkdir -p $(@D)
	cp $< $(@D)
	npm install --prefix $(@D) --no-audit --no-fund --no-package-lock
	touch $@

# Building the linter takes minutes, so conda-forge's is taken where micromamba is installed.
$(TOOLS)/golangci-lint-%/bin/golangci-lint:
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --root-prefix $(CACHE)/mamba --prefix $(TOOLS)/golangci-lint-$* \
		--override-channels --channel conda-forge --no-deps golangci-lint=$*
else
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$*
endif
