PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test test-book check sync results

book: .venv/installed
	$(BIN)/rsa-book build

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

# Builds whole books, and opens every page in Chromium.
test-book: .venv/installed-dev
	$(BIN)/pytest -m book tests/book

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# After editing either file of a notebook's pair.
sync: .venv/installed
	$(BIN)/jupytext --quiet --sync notebooks/*/*.py

# After a change to the `full` study, or to a stage's version.
results: .venv/installed
	$(BIN)/python -m rsa_utils.pipeline.publish

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch .venv/installed $@
