PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench docs

demo: .venv/.base
	@PATH="$(CURDIR)/$(BIN):$$PATH" sh examples/demo.sh

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -q -n auto

bench: .venv/.base
	$(BIN)/python benchmark/gate.py

docs: .venv/.base
	$(BIN)/python docs/generate_commands.py > docs/commands.md

.venv/.base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "refl needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
