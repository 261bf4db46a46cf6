# `make run` and `make test` install what is missing first. Go's flags are the same everywhere, so that its cache holds.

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

MODULES := frontend/node_modules/.package-lock.json
# What the evaluation tasks run on: Python with Flask, and the TypeScript compiler.
EVAL_TOOLS := build/tools/venv/ready $(MODULES)
EVAL_PATH = $(CURDIR)/build/tools/venv/bin:$(CURDIR)/frontend/node_modules/.bin:$(PATH)
PLAYWRIGHT := cd frontend && LOOPAGENT_TEST_OUT=$(OUT) npx playwright test

.PHONY: run build cli install dist-linux dist-windows dist-mac test lint test-go test-frontend e2e-build e2e smoke eval bench bench-window bindings frontend setup setup-test clean

run: build
	build/bin/loopagent $(DIR)

build: frontend
	go build -tags desktop,production,$(WEBKIT) -ldflags "$(STAMP)" -o build/bin/loopagent .

cli:
	go build -ldflags "$(STAMP)" -o build/bin/loopagent-cli ./backend/front/cli/loopagent-cli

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

test: setup-test lint test-go test-frontend e2e smoke

lint: setup-test bindings $(MODULES)
	golangci-lint run
	cd frontend && npm run --silent lint

test-go: $(EVAL_TOOLS)
	PATH="$(EVAL_PATH)" go test -race ./backend/...

test-frontend: bindings $(MODULES)
	cd frontend && npm run --silent test

# The program that serves its page to a browser.
e2e-build: setup-test bindings $(MODULES)
	cd frontend && npx vite build --logLevel warn --emptyOutDir --outDir $(OUT)/assets
	go build -tags dev,$(WEBKIT) -o $(OUT)/loopagent .

e2e: e2e-build
	$(PLAYWRIGHT) --project=browser $(ARGS)

smoke: setup-test build
	$(PLAYWRIGHT) --project window

eval: $(EVAL_TOOLS)
	PATH="$(EVAL_PATH)" go run ./backend/front/eval/loopagent-eval $(ARGS)

build/tools/venv/ready: | setup-test
	@echo "setup: installing Flask into build/tools/venv"
	python3 -m venv build/tools/venv
	build/tools/venv/bin/pip install --quiet --disable-pip-version-check 'flask>=3,<4'
	@touch $@

bench: bench-window
	go test -run '^$$' -bench . ./backend/...

bench-window: build e2e-build
	$(PLAYWRIGHT) --project bench

# Wails writes the bindings when the program is built with this tag and run. It first deletes the old ones, so it works
# in a scratch folder, out of the way of a build or an editor that is reading them.
bindings: frontend/dist/.keep
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cp wails.json "$$scratch" && \
		go build -tags bindings -o "$$scratch/generate" . && \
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
