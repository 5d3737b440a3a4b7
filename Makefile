GOLANGCI_VERSION := 2.12.2
GORELEASER_VERSION := 2.11.2
# Only x86-64 Linux has the build with MKL.
LLAMA_PACKAGE := llama.cpp=9222=$(if $(filter Linux-x86_64,$(shell uname -sm | tr " " -)),cpu_mkl*,cpu*)

RUFF := .cache/ruff/bin/ruff
GOLANGCI := .cache/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint
GORELEASER := .cache/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser
MCPB := .cache/mcpb/node_modules/.bin/mcpb
JS_TOOLS := .cache/js/node_modules/.bin
BUNDLE := internal/browser/pagescript/bundle.js
KIT := internal/testbed/kit
SHOP := docs/examples/sites/shopping-react
KIT_SOURCES := $(wildcard $(KIT)/*.mjs $(KIT)/lib/* $(KIT)/uis/*)

.PHONY: build demo test test-all test-race test-long lint lint-go lint-js lint-python cross bench bench-interfaces bench-targets growth release release-check kit apps chat-apps jupyterlab clients browser node test-tools clean
.DELETE_ON_ERROR:

build:
	CGO_ENABLED=0 go build -trimpath -o bin/webpuppet-mcp ./cmd/webpuppet-mcp

demo: browser build
	bin/webpuppet-mcp demo

# The race detector is for the packages that do several things at once. The end-to-end tests that need it ask for it.
CONCURRENT := ./audit ./intervention ./policy ./internal/browser/... ./internal/call ./internal/guard ./internal/human/... ./internal/work

# The peers' package has only benchmarks.
# go vet is part of lint. The compiler, the linker and each server spend a third of their time collecting garbage otherwise.
test test-race test-long: export GOGC ?= 400
test: test-tools
	go test -race -vet=off $(CONCURRENT) & racing=$$!; \
	go test -vet=off -timeout 14m $$(go list ./... | grep -vxF "$$(go list $(CONCURRENT))" | grep -v /peers$$); plain=$$?; \
	wait $$racing && exit $$plain

test-all: test-race test-long

# The race detector and the whole browser make each test several times as costly, so fewer run at once.
test-race: test-tools
	WEBPUPPET_TEST_WHOLE_BROWSER=1 go test -race -vet=off -parallel 4 -timeout 40m ./...

test-long: test-tools chat-apps jupyterlab
	WEBPUPPET_TEST_ALL=1 go test -vet=off -parallel 3 -timeout 40m -run 'Seeded|EightProcesses|RealChatApps|Gradio|Jupyter|Conformance' ./internal/ending ./internal/testbed/e2e

bench bench-interfaces bench-targets growth: export WEBPUPPET_TEST_BINARY := $(CURDIR)/bin/webpuppet-mcp
bench bench-interfaces bench-targets growth: build

bench: browser apps clients .cache/peers/installed .cache/oracle/installed .cache/node-24/bin/node
	go test -run '^$$' -bench Peers -benchtime 10x -timeout 60m ./internal/testbed/peers

bench-interfaces: browser
	go test -run '^$$' -bench Interfaces -benchtime 3x -timeout 30m ./internal/testbed/peers

bench-targets: test-tools chat-apps
	go test -p 1 -run '^$$' -bench . -skip 'Peers|Interfaces|Growth|Soak' -timeout 30m ./...

growth: browser
	go test -run '^$$' -bench 'Growth|Soak' -benchtime 1x -timeout 30m ./internal/testbed/e2e

cross:
	go run ./internal/testbed/crosscheck darwin/arm64 windows/amd64

release: $(GORELEASER) .cache/mcpb/installed
	sh .tools/release/build.sh $(GORELEASER) $(MCPB)

release-check: release browser
	sh .tools/release/check.sh $(MCPB)

lint: lint-go lint-js lint-python

# Cached findings name files by full path, so each checkout needs a cache of its own.
lint-go: export GOLANGCI_LINT_CACHE := $(CURDIR)/.lint-cache
lint-go: $(GOLANGCI)
	@unformatted=$$(gofmt -l */); [ -z "$$unformatted" ] || { echo "Run gofmt -w on:" $$unformatted; exit 1; }
	@before=$$(cksum <$(BUNDLE)); go generate ./$(dir $(BUNDLE)) && [ "$$before" = "$$(cksum <$(BUNDLE))" ] || { echo "$(BUNDLE) was out of date."; exit 1; }
	go vet ./...
	$(GOLANGCI) run

lint-js: .cache/js/installed
	$(JS_TOOLS)/tsc -p .tools/tsconfig.json
	cp .tools/eslint.config.js .cache/js/
	$(JS_TOOLS)/eslint --max-warnings 0 -c .cache/js/eslint.config.js .

lint-python: $(RUFF)
	cd internal/testbed/chatapps && "$(CURDIR)/$(RUFF)" check --no-cache

clean:
	rm -rf bin dist .cache .lint-cache

browser node:
	@sh .tools/need.sh $@

test-tools: browser kit apps clients
	@sh .tools/need.sh shell xvfb xdotool dbus ffprobe cc

# Takes a package of conda-forge, which has it ready made, and the Go package, which takes minutes to compile.
install-tool = { command -v micromamba >/dev/null && micromamba create -q -y -p "$(abspath $(@D)/..)" -c conda-forge $(1); } || \
	GOBIN="$(abspath $(@D))" go install $(2)

$(GOLANGCI):
	$(call install-tool,golangci-lint=$(GOLANGCI_VERSION),github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION))

$(GORELEASER):
	$(call install-tool,goreleaser=$(GORELEASER_VERSION),github.com/goreleaser/goreleaser/v2@v$(GORELEASER_VERSION))

# npm works in .cache, so that Go's ./... never walks a node_modules folder.
.cache/js/installed: .tools/package.json .tools/package-lock.json .tools/.npmrc
.cache/kit-src/installed: $(KIT)/package.json $(KIT)/package-lock.json $(KIT)/.npmrc
.cache/apps/installed: $(KIT)/apps/package.json $(KIT)/apps/package-lock.json $(KIT)/.npmrc
.cache/clients/installed: $(KIT)/clients/package.json $(KIT)/clients/package-lock.json $(KIT)/.npmrc
.cache/codex/installed: $(KIT)/codex/package.json $(KIT)/codex/package-lock.json $(KIT)/.npmrc
.cache/shop/installed: $(SHOP)/package.json $(SHOP)/package-lock.json $(KIT)/.npmrc
.cache/peers/installed: $(KIT)/peers/package.json $(KIT)/peers/package-lock.json $(KIT)/.npmrc
.cache/oracle/installed: $(KIT)/oracle/package.json $(KIT)/oracle/package-lock.json $(KIT)/.npmrc
.cache/mcpb/installed: .tools/release/package.json .tools/release/package-lock.json .tools/.npmrc
.cache/js/installed .cache/kit-src/installed .cache/apps/installed .cache/clients/installed .cache/codex/installed .cache/shop/installed .cache/peers/installed .cache/oracle/installed .cache/mcpb/installed: | node
	mkdir -p $(@D)
	cp $^ $(@D)
	cd $(@D) && npm ci --loglevel=error
	touch $@

# The linters' tsc also compiles the generated page objects.
apps: .cache/apps/installed .cache/js/installed .cache/shop/dist/index.html

.cache/shop/dist/index.html: .cache/shop/installed $(SHOP)/index.html $(wildcard $(SHOP)/src/*)
	cp -R $(SHOP)/index.html $(SHOP)/src .cache/shop
	cd .cache/shop && npm run --silent build -- --logLevel error

clients: .cache/clients/installed .cache/codex/installed

kit: .cache/kit-src/built

ifneq ($(shell command -v micromamba),)
clients: .cache/node-22/bin/node
test-tools: .cache/streamlit/bin/python
chat-apps: .cache/chat-apps/bin/python
jupyterlab: .cache/jupyterlab/bin/python
.cache/kit-src/built: .cache/llama/bin/llama-server
.cache/kit-src/built: export LLAMA_SERVER := $(CURDIR)/.cache/llama/bin/llama-server
else
chat-apps jupyterlab:
kit:
	@echo "micromamba is not on PATH, so the tests of the llama.cpp chat UI and of the Python chat apps are skipped."
	@[ "$$CI" != true ] || { echo "CI skips nothing: install micromamba."; exit 1; }
endif

.cache/kit-src/built: .cache/kit-src/installed $(KIT_SOURCES)
	cp -R $(KIT)/*.mjs $(KIT)/lib $(KIT)/uis $(@D)
	KIT_BUILD=.cache/kit node $(@D)/build.mjs
	touch $@

.cache/llama/bin/llama-server:
	micromamba create -q -y -p "$(CURDIR)/.cache/llama" -c conda-forge '$(LLAMA_PACKAGE)'

.cache/streamlit/bin/python:
	micromamba create -q -y -p "$(CURDIR)/.cache/streamlit" -c conda-forge streamlit=1.65.0

.cache/chat-apps/bin/python:
	micromamba create -q -y -p "$(CURDIR)/.cache/chat-apps" -c conda-forge gradio=6.8.0 pytz panel=1.9.4 shiny=1.4.0

.cache/jupyterlab/bin/python:
	micromamba create -q -y -p "$(CURDIR)/.cache/jupyterlab" -c conda-forge jupyterlab=4.6.4 ipykernel=7.4.0

$(RUFF):
	micromamba create -q -y -p "$(CURDIR)/.cache/ruff" -c conda-forge ruff=0.16.9

# The Inspector and the conformance suite need a newer Node.js than Debian's. Without micromamba, it must be on PATH.
.cache/node-%/bin/node:
	micromamba create -q -y -p "$(CURDIR)/.cache/node-$*" -c conda-forge nodejs=$*
