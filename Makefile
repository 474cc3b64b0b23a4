PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow lint docs bench constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Goldgate needs Python 3.11 or later: make PYTHON=python3.11")'
	test -x $(BIN)/uv || { $(PYTHON) -m venv .venv && $(BIN)/python -m pip install --quiet -c constraints.txt uv; }
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt -e '.[dev]'
	touch $@

demo: install
	$(BIN)/goldgate demo

test: install
	$(BIN)/pytest -n 2 --dist worksteal -m 'not slow'

test-slow: install
	$(BIN)/pytest -n 2 --dist worksteal -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/deptry pipelines assets resources sandbox
	$(BIN)/python scripts/check_order.py
	$(BIN)/python scripts/write_reference.py --check

docs: install
	$(BIN)/python scripts/write_reference.py

# About half an hour, on Linux. Each command also runs alone.
bench: install
	$(BIN)/uv pip install --quiet --python $(BIN)/python -c constraints.txt -e '.[bench]'
	$(BIN)/python -m benchmarks.ingest backfill
	$(BIN)/python -m benchmarks.ingest steady
	$(BIN)/python -m benchmarks.ingest pages
	$(BIN)/python -m benchmarks.ingest memory
	$(BIN)/python benchmarks/reviewer_tables.py
	$(BIN)/python benchmarks/quality_tables.py
	$(BIN)/python benchmarks/trajectories.py
	$(BIN)/python -m benchmarks.redaction
	$(BIN)/python -m benchmarks.payloads
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.rough
	$(BIN)/python -m benchmarks.history
	$(BIN)/python -m benchmarks.ratings_file

# Pins the newest versions that fit. Run the tests before committing the result.
constraints: install
	echo uv | $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --upgrade \
		--extra dev pyproject.toml - -o constraints.txt
