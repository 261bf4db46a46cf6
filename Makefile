# `make run` and `make test` install what is missing first. docs/performance.md explains how they are kept short.

PREFIX ?= $(HOME)/.local
# OUT takes the program, assets and results of the browser tests.
OUT ?= $(CURDIR)/build/test
export PATH := $(CURDIR)/build/tools:$(PATH)

# The version is the nearest tag, such as v1.2.0, unless it is given.
VERSION ?= $(shell (git describe --tags --match 'v[0-9]*' 2>/dev/null || echo v0.1.0) | cut -c2-)
STAMP = -s -w -X loopagent/backend/front/cli.Version=$(VERSION)
export VERSION STAMP

WEBKIT := webkit2_41
ifeq ($(shell uname -s),Darwin)
export CGO_LDFLAGS += -framework UniformTypeIdentifiers
endif

# The compiler spends a quarter of its time collecting garbage, unless it may fill this much memory first.
ROOMY := GOGC=off GOMEMLIMIT=1GiB
# OpenAI's SDK is huge and only carries one request, so inlining and debugging it are not worth the wait.
# Every build and the linter pass this, so that they share Go's cache.
SDK := -gcflags=github.com/openai/openai-go/...=-l -dwarf=false
GO_BUILD := $(ROOMY) go build '$(SDK)'
PRODUCTION := -tags desktop,production,$(WEBKIT)
# The race detector skips the SDK and SQLite's translated C, whose memory is outside Go's heap, where it cannot see.
RACE := -race '$(SDK) -race=false' -gcflags=modernc.org/libc/...=-race=false -gcflags=modernc.org/sqlite/lib=-race=false
MAKEFLAGS += --no-print-directory

MODULES := frontend/node_modules/.package-lock.json
# What the evaluation tasks run on: Python with Flask, and the TypeScript compiler. Each brings a language server.
EVAL_TOOLS := build/tools/venv/ready $(MODULES)
EVAL_PATH = $(CURDIR)/build/tools/venv/bin:$(CURDIR)/frontend/node_modules/.bin:$(PATH)
PLAYWRIGHT := cd frontend && LOOPAGENT_TEST_OUT=$(OUT) npx playwright test

.PHONY: run build packages cli install dist-linux dist-windows dist-mac test lint test-go test-frontend test-live
.PHONY: e2e-assets e2e-build e2e smoke eval bench bench-window bindings frontend setup setup-test clean

run: build
	build/bin/loopagent $(DIR)

build: setup
	@$(MAKE) -j2 packages $(MODULES)
	@$(MAKE) -o setup frontend
	$(GO_BUILD) $(PRODUCTION) -ldflags "$(STAMP)" -o build/bin/loopagent .

# Compiles without linking, and before there is a page to embed, so that Wails' slow C overlaps with everything else.
packages: frontend/dist/.keep
	$(ROOMY) go list -export '$(SDK)' $(PRODUCTION) . >/dev/null

cli:
	$(GO_BUILD) -ldflags "$(STAMP)" -o build/bin/loopagent-cli ./backend/front/cli/loopagent-cli

install: build cli
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 build/bin/loopagent build/bin/loopagent-cli "$(DESTDIR)$(PREFIX)/bin"

dist-linux: build cli
	@sh build/setup.sh linux
	sh build/linux/package.sh

dist-windows: frontend
	@sh build/setup.sh windows
	sh build/windows/package.sh

dist-mac: frontend
	sh build/darwin/package.sh

# What `test` has made by the time it starts its stages.
MADE := -o setup-test -o build -o bindings -o e2e-assets

# The linter runs all of vet, so the Go tests need not. The real window is typed into blind, so it has the machine alone.
test: setup-test build
	@mkdir -p "$(OUT)" && rm -rf "$(OUT)/assets" && cp -R frontend/dist "$(OUT)/assets"
	@$(MAKE) $(MADE) -j2 lint $(EVAL_TOOLS)
	@$(MAKE) $(MADE) -j2 test-go test-frontend e2e VET=-vet=off
	@$(MAKE) $(MADE) smoke

lint: setup-test bindings $(MODULES)
	GOGC=400 GOMEMLIMIT=3GiB GOFLAGS="$$(go env GOFLAGS) '$(SDK)'" golangci-lint run
	cd frontend && npm run --silent lint

# Compiling is a step of its own, so that the tests run with the usual garbage collector.
test-go: $(EVAL_TOOLS)
	$(ROOMY) go list -export $(RACE) ./backend/... >/dev/null
	PATH="$(EVAL_PATH)" go test $(RACE) $(VET) -timeout 30m ./backend/...

# Spends real money, so it is no part of `test`.
test-live:
	go test '$(SDK)' -tags live -count=1 -timeout 30m -v -run '^TestLive' ./backend/model/models

test-frontend: bindings $(MODULES)
	cd frontend && npm run --silent test

e2e-assets: bindings $(MODULES)
	cd frontend && npx vite build --logLevel warn --emptyOutDir --outDir $(OUT)/assets

# The program that serves its page to a browser.
e2e-build: setup-test e2e-assets
	$(GO_BUILD) -tags dev,$(WEBKIT) -ldflags "-s -w" -o $(OUT)/loopagent .

e2e: e2e-build
	$(PLAYWRIGHT) --project=browser $(ARGS)

smoke: setup-test build
	$(PLAYWRIGHT) --project window

eval: $(EVAL_TOOLS)
	PATH="$(EVAL_PATH)" go run '$(SDK)' ./backend/front/eval/loopagent-eval $(ARGS)

build/tools/venv/ready: Makefile | setup-test
	@echo "setup: installing Flask, pytest and ty into build/tools/venv"
	python3 -m venv build/tools/venv
	build/tools/venv/bin/pip install --quiet --disable-pip-version-check 'flask>=3,<4' 'pytest>=8,<10' ty
	@touch $@

bench: bench-window
	go test '$(SDK)' -run '^$$' -bench . ./backend/...

bench-window: build e2e-build
	$(PLAYWRIGHT) --project bench

# Wails writes the bindings when the program is built with this tag and run. It first deletes the old ones, so it works
# in a scratch folder, out of the way of a build or an editor that is reading them.
bindings: frontend/dist/.keep
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cp wails.json "$$scratch" && \
		$(GO_BUILD) -tags bindings -ldflags "-s -w" -o "$$scratch/generate" . && \
		(cd "$$scratch" && tsoutputtype=interfaces ./generate >log 2>&1 || { cat log; exit 1; }) && \
		cp -R "$$scratch/frontend/wailsjs" frontend/

frontend: setup bindings $(MODULES)
	cd frontend && npm run --silent build -- --logLevel warn

# The program embeds this folder, so it must exist before the frontend is built.
frontend/dist/.keep:
	mkdir -p frontend/dist && touch $@

$(MODULES): frontend/package-lock.json
	cd frontend && npm ci

setup:
	@sh build/setup.sh build

setup-test:
	@sh build/setup.sh test

clean:
	rm -rf build/bin build/dist build/test frontend/dist frontend/wailsjs
