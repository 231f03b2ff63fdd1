PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest
# Node comes from PyPI, with the test tools.
NPM := PATH="$(abspath $(BIN)):$$PATH" npm

# A copy of the data sets beside the checkout saves downloading them.
ifneq ($(wildcard ../shared/data),)
export POPVIZ_DATA ?= $(abspath ../shared/data)
endif

# Between them, these tests use every dependency.
SMOKE := tests/app tests/datasets tests/figures tests/views/test_page.py tests/io/test_real_files.py \
	tests/browser/test_upload.py::test_from_files_to_downloads
PLATFORMS := x86_64-pc-windows-msvc x86_64-apple-darwin aarch64-apple-darwin

.PHONY: lab test check oldest wheels bench

lab: .venv/.lab
	$(BIN)/popviz lab --folder notebooks

# Browser tests wait on the clock, so they run with the machine to themselves.
test: .venv/.test
	$(NPM) test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --ignore tests/browser
	$(BIN)/pytest tests/browser

check: .venv/.test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy popviz
	$(NPM) run check

oldest: .venv/.test
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct ".[bcf]"
	$(BIN)/uv pip install --quiet --python $(OLDEST) hypothesis playwright pytest
	test -f $(OLDEST)/lib/*/site-packages/popviz/py.typed
	NUMBA_CACHE_DIR="$(abspath $(OLDEST))/numba" $(OLDEST)/bin/pytest $(SMOKE)

# The versions that an install would pick must have wheels, so that nobody needs a compiler.
wheels: .venv/.test
	@for platform in $(PLATFORMS); do \
		echo "$$platform"; \
		resolve="$(BIN)/uv pip compile --quiet --python $(BIN)/python --python-platform $$platform"; \
		picked=$$($$resolve --extra bcf pyproject.toml) && \
		echo "$$picked" | $$resolve --only-binary :all: - >/dev/null || exit 1; \
	done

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
