PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# Only `make fuzz` uses Schemathesis, which is slow to load.
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -p no:schemathesis

# Many tests start the product afresh, and would compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve test test-all lint bench drills fuzz

serve: .venv/.runtime
	exec $(BIN)/claimboard serve --port $(PORT)

# The tests that need nothing but the virtualenv.
test: .venv/.dev
	$(PYTEST) -m "not needs_more"

# Then the others, and the database tests again on a PostgreSQL server that they start.
test-all: test
	$(PYTEST) -m needs_more
	TEST_DATABASE=postgresql $(PYTEST) $(ON_POSTGRESQL)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/pytest -q tests/benchmarks $(ONLY)

drills: .venv/.dev
	$(BIN)/pytest -q tests/drills $(ONLY)

fuzz: .venv/.dev
	$(BIN)/pytest -q tests/fuzz $(ONLY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Claimboard needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check --no-deps -r requirements.txt -e .
	touch $@

.venv/.dev: requirements-dev.txt .venv/.runtime
	$(BIN)/pip install -q --disable-pip-version-check --no-deps --no-compile -r requirements-dev.txt
	touch $@
