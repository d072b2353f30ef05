PYTHON ?= python3
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install
# The tests start many processes, which need cached bytecode. In file order, the long browser tests start first.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-slow lint chromium

run: .venv/.run
	$(BIN)/graftwork

test: .venv/.test chromium
	$(PYTEST) -m "not slow"

test-slow: .venv/.test chromium
	$(PYTEST) -m slow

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
