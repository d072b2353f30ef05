PYTHON ?= python3
BIN := .venv/bin
# uv is much quicker than pip, but ignores its settings. To use those: make INSTALL=".venv/bin/pip install"
INSTALL ?= $(BIN)/uv pip install --python $(BIN)/python
LOCKED := --constraint constraints.txt
# The tests start many processes, which need cached bytecode. In file order, the long browser tests start first.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder

.PHONY: run test lint lock chromium

run: .venv/.run
	$(BIN)/graftwork

test: .venv/.test chromium
	$(PYTEST)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	.ci/javascript/check

# Keeps the versions that still fit. To raise them all: make lock UPGRADE=--upgrade
lock: | $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --quiet --no-annotate \
		--custom-compile-command "make lock" --output-file constraints.txt $(UPGRADE)

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=...")'
	@echo "Step 1 of 2: making the environment .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --disable-pip-version-check $(LOCKED) uv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Step 2 of 2: installing Graftwork and its libraries"
	$(INSTALL) $(LOCKED) --editable .
	@touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Step 2 of 2: installing Graftwork, every extra and the tests' tools"
	$(INSTALL) $(LOCKED) --editable ".[dev]"
	@touch $@ .venv/.run

chromium:
	@sh tests/browser/install-chromium.sh
