# `make demo` and `make test` do their own set-up, in .venv and node_modules. Only `make test` needs Node.js.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
CONSTRAINTS ?= constraints.txt
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
# Quicker than pip's own compiling: every core, and not the libraries' tests. A few files are for later Pythons.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/tests/' src .venv/lib || true

.PHONY: demo develop lint test check-install

demo: .venv/.installed
	$(BIN)/mienspot demo

develop: .venv/.installed-dev node_modules/.package-lock.json

lint: develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

test: lint
	npm test --silent
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

check-install:
	$(PYTHON) .ci/check_install.py wheel git

$(BIN)/python:
	@$(PYTHON) -V 2>&1 | grep -qF "Python $(VERSION)." || { echo "mienspot needs Python $(VERSION). Install it, or name it: make demo PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

# Not pinned, so that pip can choose what this Python and this platform have.
.venv/.installed: pyproject.toml | $(BIN)/python
	@echo "Installing mienspot in .venv. The first time takes about a minute."
	$(INSTALL) --editable .
	@$(COMPILE)
	@touch $@

.venv/.installed-dev: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	@echo "Installing mienspot and its development tools in .venv. The first time takes a few minutes."
	$(INSTALL) $(addprefix --constraint ,$(CONSTRAINTS)) --editable ".[dev]"
	@$(COMPILE)
	@touch .venv/.installed $@

node_modules/.package-lock.json: package-lock.json
	@command -v npm >/dev/null || { echo "The checks of the review pages need Node.js $$(cat .node-version). Install it."; exit 1; }
	npm ci --no-audit --no-fund
