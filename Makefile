PYTHON ?= python3
BIN := .venv/bin
# Node comes from PyPI, with the test tools.
NPM := PATH="$(abspath $(BIN)):$$PATH" npm

# A copy of the data sets beside the checkout saves downloading them.
ifneq ($(wildcard ../shared/data),)
export POPVIZ_DATA ?= $(abspath ../shared/data)
endif

.PHONY: lab test check bench

lab: .venv/.lab
	$(BIN)/popviz lab --folder notebooks

test: .venv/.test
	$(NPM) test
	$(BIN)/pytest

check: .venv/.test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy popviz
	$(NPM) run check

bench: .venv/.bench
	PATH="$(abspath $(BIN)):$$PATH" python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

node_modules/.package-lock.json: package-lock.json | .venv/.test
	$(NPM) ci

.venv/.lab: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@
