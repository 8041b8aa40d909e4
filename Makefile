PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
BIN := .venv/bin

.PHONY: run test test-hosts lint docs bench bench-quality soak fuzz

run: .venv/runtime
	@$(BIN)/python examples/demo.py

test: .venv/dev
	$(BIN)/pytest -q -n auto --dist loadfile

test-hosts: .venv/dev
	tests/real_hosts/install.sh .hosts
	RECALL_TEST_HOSTS=.hosts $(BIN)/pytest -q tests/real_hosts

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/dev
	$(BIN)/python -m scripts.reference

bench: .venv/dev
	$(BIN)/python -m bench

bench-quality: .venv/dev
	$(BIN)/python -m bench.quality --hybrid --ablate

soak: .venv/dev
	$(BIN)/python -m tests.soak.run --kills 1000

fuzz: .venv/dev
	RECALL_FUZZ_EXAMPLES=2000 $(BIN)/pytest -q -n auto -m hypothesis

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/runtime: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev,tray]'
	@touch $@ .venv/runtime
