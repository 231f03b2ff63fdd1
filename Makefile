PYTHON ?= python3
BIN := .venv/bin

# A copy of the data sets beside the checkout saves downloading them.
ifneq ($(wildcard ../shared/data),)
export POPVIZ_DATA ?= $(abspath ../shared/data)
endif

.PHONY: lab test check bench

lab: .venv/.lab
	$(BIN)/popviz lab --folder notebooks

test: .venv/.test
	$(BIN)/pytest

check: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy popviz

bench: .venv/.bench
	PATH="$(abspath $(BIN)):$$PATH" python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.lab: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@
