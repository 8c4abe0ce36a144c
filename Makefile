PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Nothing is left outside the checkout, pip's cache included.
PIP := $(BIN)/python -m pip --quiet --no-cache-dir --disable-pip-version-check

.PHONY: demo test lint drift bench

demo: $(VENV)/.installed
	@sh scripts/demo.sh "$(BIN)/sigil-hook"

test: $(VENV)/.installed-test
	$(BIN)/pytest --quiet --numprocesses auto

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

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(PIP) install --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(PIP) install --editable '.[$*]'
	@touch $@ $(VENV)/.installed
