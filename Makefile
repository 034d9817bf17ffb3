PREFIX ?= $(HOME)/.local
CACHE := $(CURDIR)/.cache
TOOLS := $(CACHE)/tools
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
CC_SAFETY_NET := cc-safety-net@2.4.5
FUZZTIME ?= 30s

# The code guard's analysis needs cgo, which Go turns off where there is no C compiler.
HAVE_CC := $(filter 1,$(shell go env CGO_ENABLED))

.PHONY: build install dist test-dist test test-go test-python test-e2e test-race lint lint-go lint-python fuzz bench bench-peers

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/vanzik
ifdef HAVE_CC
	go build -trimpath -o bin/ ./cmd/vanzik-scan
else
	@echo "No C compiler was found, so vanzik-scan (the code guard) was not built."
endif

install: build
	install -d $(PREFIX)/bin
	install bin/vanzik* $(PREFIX)/bin

# Needs goreleaser and zig.
dist:
	goreleaser release --snapshot --clean

test-dist:
	go test -count=1 -tags e2e -run TestPackages ./e2e

test: test-go test-python

# Many tests run the built binary, which Go's test cache knows nothing of.
test-go:
	go test -count=1 -timeout 20m ./...

test-python:
	$(MAKE) -C sdk/python test

# Needs npm, and chromium on PATH. Only the packages that have such tests run.
test-e2e: .cache/npm/ready
	go test -count=1 -timeout 20m -tags e2e $(sort $(dir $(shell grep -rl --include='*_test.go' --exclude-dir='.?*' '^//go:build e2e' .)))

test-race:
	go test -count=1 -race -timeout 30m ./...

lint: lint-go lint-python

lint-go: $(TOOLS)/golangci-lint
	go vet -tags e2e ./...
	$(TOOLS)/golangci-lint run ./...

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

$(TOOLS)/golangci-lint:
	GOBIN=$(TOOLS) go install $(GOLANGCI_LINT)
