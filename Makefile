# Each Go release series has its own gopls, and so its own main module.
LSP := $(if $(findstring go1.27,$(shell go list -f '{{context.ReleaseTags}}' runtime)),lsp/go1.27,lsp)

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rootfix

# VS Code takes a module version that -buildvcs stamps for that of an old gopls.
BUILD := -buildvcs=false -ldflags=-X=github.com/rootfix/rootfix/internal/version.stamp=$(VERSION)

.PHONY: demo build install golangci-lint dist test test-short test-editors test-frameworks test-golangci test-install screenshot bench corpus

# rootfix exits 1 when it has a diff to show.
demo:
	@go build $(BUILD) -o bin/ ./cmd/rootfix
	@bin/rootfix -C testdata/demo -diff ./...; test $$? -eq 1

build:
	go build $(BUILD) -o bin/ ./cmd/rootfix
	go build -C $(LSP) $(BUILD) -o "$(CURDIR)/bin/"

install:
	go install $(BUILD) ./cmd/rootfix
	go install -C $(LSP) $(BUILD)

golangci-lint:
	go build -C golangci/host $(BUILD) -o "$(CURDIR)/bin/golangci-lint-rootfix"

dist:
	go run ./internal/release/dist -version="$(VERSION)" -lsp=$(LSP) -out="$(or $(OUT),dist)" $(PLATFORMS)

test:
	go test -timeout=30m ./...
	go test -C lsp ./...

test-short:
	go test -short ./...

test-editors: build
	editors/driver/install.sh "$(CACHE)"
	go build -C $(LSP) -o "$(CACHE)/stock/" golang.org/x/tools/gopls
	PATH="$(CURDIR)/bin:$(CACHE)/stock:$(CACHE)/editors/bin:$$PATH" go test -count=1 -timeout=20m -tags=editors ./editors -tools="$(CACHE)" $(TESTFLAGS)

test-frameworks:
	go test -C internal/testtools/frameworks -count=1 -timeout=20m .

test-golangci:
	go test -C golangci/host -count=1 -timeout=20m ./...

test-install:
	go test -count=1 -timeout=30m -tags=install ./internal/release/dist

screenshot:
	$(MAKE) test-editors TESTFLAGS='-run=VSCode -screenshot="$(CURDIR)/docs/quickfix.png"'

bench:
	go run ./internal/testtools/bench $(BENCH)

corpus:
	go run ./internal/testtools/corpus
