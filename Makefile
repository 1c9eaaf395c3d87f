# Each file in mk/ adds its own targets, and may append to these lists.
TEST_DEPS :=
LINTS :=
BENCHES :=

TOOLS := $(CURDIR)/.tools
GOLANGCI_LINT ?= $(TOOLS)/bin/golangci-lint
ACTIONLINT ?= $(TOOLS)/bin/actionlint

.DEFAULT_GOAL := build
include $(wildcard mk/*.mk)

.PHONY: build example test lint bench

build:
	go build -ldflags='-s -w' -o bin/ ./cmd/...

example:
	go build -ldflags='-s -w' -o bin/verify ./cmd/verify
	bin/verify check examples/shop --all --observe

# The tests run built binaries, whose sources the test cache does not see.
# Vetting is left to lint: done here too, it would analyse every dependency twice.
test: build $(TEST_DEPS)
	go test -count=1 -vet=off -timeout 15m ./...

lint: $(GOLANGCI_LINT) $(ACTIONLINT) $(LINTS)
	go vet ./...
	$(GOLANGCI_LINT) run
	$(ACTIONLINT)

# One at a time, so that they do not disturb each other.
bench:
	set -e; for target in $(BENCHES); do $(MAKE) $$target; done

$(TOOLS)/bin/golangci-lint:
	GOBIN=$(TOOLS)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

$(TOOLS)/bin/actionlint:
	GOBIN=$(TOOLS)/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
