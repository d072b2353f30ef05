PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install

.PHONY: run test lint chromium

run: .venv/.run
	$(BIN)/graftwork

# The tests start many processes, which need cached bytecode. In file order, the slow browser tests start first.
test: .venv/.test chromium
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable .
	@touch $@

.venv/.test: pyproject.toml | $(BIN)/python
	$(INSTALL) --quiet --editable ".[dev]"
	@touch $@ .venv/.run

chromium:
	@sh tests/browser/install-chromium.sh
