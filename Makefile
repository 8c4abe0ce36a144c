PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Nothing is left outside the checkout, pip's cache included.
PIP := $(BIN)/python -m pip --quiet --no-cache-dir --disable-pip-version-check
HOSTS := .build/hosts
REAL_HOSTS := claude codex hermes openclaw eliza
NPM := npm install --silent --no-package-lock --no-audit --no-fund --cache .build/npm
PEERS := .build/peers
BENCH := .build/bench/bin/python
OLD_PARSERS := .build/old-parsers
FUZZ_SECONDS ?= 180

.PHONY: demo test test-hosts test-old-parsers wheels lint drift bench bench-all fuzz $(BENCH)

demo: $(VENV)/.installed
	@sh scripts/demo.sh "$(BIN)/sigil-hook"

test: $(VENV)/.installed-test
	$(BIN)/pytest --quiet --numprocesses auto

test-hosts: $(VENV)/.installed-test $(REAL_HOSTS:%=$(HOSTS)/%/.installed)
	$(BIN)/python tests/real_hosts/offline.py $(BIN)/pytest --quiet --numprocesses auto \
		tests/real_hosts/test_*.py

# The guard on the oldest tree-sitter that we allow, which is what musl on aarch64 gets.
test-old-parsers: $(VENV)/.installed-test $(OLD_PARSERS)/.installed
	PYTHONPATH="$(CURDIR)/$(OLD_PARSERS)" $(BIN)/pytest --quiet --numprocesses auto \
		tests/guard/test_commands.py tests/guard/test_inline.py tests/guard/test_real_shells.py \
		-k 'not scripts_on_this_machine'

wheels: $(VENV)/.installed-test
	$(BIN)/python scripts/check_wheels.py

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict sigil_hook_cli
	$(BIN)/lint-imports --no-cache

drift: $(VENV)/.installed
	$(BIN)/sigil-hook manifest --host cowork --check README.md
	$(BIN)/sigil-hook manifest --host claude-code --check docs/manifests.md

# Measured on an install like a user's: not editable, and with no development tools.
bench: $(BENCH) $(PEERS)/.installed
	$(BENCH) -m benchmarks.hook
	$(BENCH) -m benchmarks.steady

bench-all: bench $(HOSTS)/claude/.installed
	$(BENCH) tests/real_hosts/offline.py $(BENCH) -m benchmarks.in_claude_code
	$(BENCH) -m benchmarks.guard --cc-safety-net $(PEERS)/node_modules/.bin/cc-safety-net
	$(BENCH) -m benchmarks.results
	$(BENCH) -m benchmarks.ledger
	$(BENCH) -m benchmarks.backups
	$(BENCH) -m benchmarks.store

fuzz: $(VENV)/.installed-fuzz
	for target in json warrant shell patch jws; do \
		$(BIN)/python -m tests.fuzz.run $$target $(FUZZ_SECONDS) || exit; done

$(BENCH):
	$(PYTHON) -m venv .build/bench
	$@ -m pip --quiet --no-cache-dir --disable-pip-version-check install .

$(OLD_PARSERS)/.installed: | $(BIN)/python
	$(PIP) install --upgrade --target $(@D) tree-sitter==0.23.2 tree-sitter-bash==0.23.1 \
		tree-sitter-javascript==0.23.0 tree-sitter-typescript==0.23.0
	@touch $@

$(PEERS)/.installed:
	$(NPM) --prefix $(@D) cc-safety-net@2.4.5
	@touch $@

$(HOSTS)/claude/.installed:
	$(NPM) --prefix $(@D) @anthropic-ai/claude-code@2.1.358
	@touch $@

$(HOSTS)/codex/.installed:
	$(NPM) --prefix $(@D) @openai/codex@0.177.4
	@touch $@

$(HOSTS)/hermes/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip --quiet --no-cache-dir --disable-pip-version-check install \
		--no-compile hermes-agent==0.19.0
	@touch $@

# OpenClaw needs Node 24.16 or later: the one on PATH if it is, else conda-forge's.
$(HOSTS)/node/.installed:
	rm -rf $(@D)
	if node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 1e3 + +b < 24016))'; \
	then mkdir -p $(@D)/bin && ln -s "$$(node -p process.execPath)" $(@D)/bin/node; \
	else micromamba create --quiet --yes --root-prefix $(CURDIR)/.build/mamba \
		--prefix $(CURDIR)/$(@D) --override-channels --channel conda-forge 'nodejs>=24.16,<25'; fi
	@touch $@

$(HOSTS)/openclaw/.installed: | $(HOSTS)/node/.installed
	PATH="$(CURDIR)/$(HOSTS)/node/bin:$$PATH" $(NPM) --ignore-scripts --prefix $(@D) openclaw@2026.9.6
	@touch $@

$(HOSTS)/eliza/.installed:
	$(NPM) --ignore-scripts --prefix $(@D) @elizaos/core@1.7.2
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(PIP) install --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(PIP) install --editable '.[$*]'
	@touch $@ $(VENV)/.installed
