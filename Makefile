PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Nothing is left outside the checkout, pip's cache included.
PIP := $(BIN)/python -m pip --quiet --no-cache-dir --disable-pip-version-check
HOSTS := .build/hosts
NPM := npm install --silent --no-package-lock --no-audit --no-fund --cache .build/npm

.PHONY: demo test test-hosts lint drift bench

demo: $(VENV)/.installed
	@sh scripts/demo.sh "$(BIN)/sigil-hook"

test: $(VENV)/.installed-test
	$(BIN)/pytest --quiet --numprocesses auto

test-hosts: $(VENV)/.installed-test $(HOSTS)/claude/.installed
	$(BIN)/python tests/real_hosts/offline.py $(BIN)/pytest --quiet --numprocesses auto \
		tests/real_hosts/test_*.py

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict sigil_hook_cli

drift: $(VENV)/.installed
	$(BIN)/sigil-hook manifest --host cowork --check README.md
	$(BIN)/sigil-hook manifest --host claude-code --check docs/hosts.md

# Measured on an install like a user's: not editable, and with no development tools.
bench:
	$(PYTHON) -m venv .build/bench
	.build/bench/bin/python -m pip --quiet --disable-pip-version-check install .
	.build/bench/bin/python -m benchmarks.hook

$(HOSTS)/claude/.installed:
	$(NPM) --prefix $(@D) @anthropic-ai/claude-code@2.1.358
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(PIP) install --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(PIP) install --editable '.[$*]'
	@touch $@ $(VENV)/.installed
