PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-clients test-managers lint bench

demo: .venv/ready
	$(BIN)/python demo/run.py

# worksteal keeps neighbouring tests, which share scenes, on one worker.
test: .venv/ready
	$(BIN)/pytest -q -n auto --dist worksteal

test-clients: .venv/ready
	tests/claude/install.sh
	tests/clients/install.sh
	$(BIN)/pytest -q -n auto -m clients

test-managers: .venv/ready
	tests/setup/install.sh
	tests/probe/install.sh
	$(BIN)/pytest -q -n auto -m managers

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Against an installed wheel, as users run it. `make bench ONLY="check verify"` runs some.
bench:
	$(PYTHON) -m venv .tools/bench
	.tools/bench/bin/pip install --quiet . detect-secrets mutmut prek pytest
	benchmarks/install.sh
	.tools/bench/bin/python -m benchmarks $(ONLY)

.venv/ready: pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
