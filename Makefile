# Any Python will do for installing uv. The book runs on the one in .python-version, which uv finds
# on this machine or downloads.
PYTHON ?= python3
VERSION := $(shell cat .python-version)
BIN := .venv/bin
OWN_UV := .uv/bin/uv
UV ?= $(shell uv --version >/dev/null 2>&1 && command -v uv || echo $(OWN_UV))

.PHONY: book test test-book check sync results

book: .venv/installed
	$(BIN)/rsa-book build

test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4

# Builds whole books, and opens every page in Chromium.
test-book: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 -m book tests/book

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# After editing either file of a notebook's pair.
sync: .venv/installed
	$(BIN)/jupytext --quiet --sync notebooks/*/*.py

# After a change to the `full` study, or to a stage's version.
results: .venv/installed
	$(BIN)/python -m rsa_utils.book.publish

# From another folder, because here pyenv's python3 fails unless pyenv has that version too.
$(OWN_UV):
	cd / && $(PYTHON) -m venv --clear "$(CURDIR)/.uv"
	.uv/bin/python -m pip install --quiet uv

# An environment that was made with another Python is made again.
ifneq ($(shell $(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null),$(VERSION))
.PHONY: .venv/pyvenv.cfg
endif
.venv/pyvenv.cfg: | $(filter $(OWN_UV),$(UV))
	"$(UV)" venv --quiet --clear --seed --python $(VERSION) .venv

.venv/installed: pyproject.toml .venv/pyvenv.cfg | $(filter $(OWN_UV),$(UV))
	"$(UV)" pip install --quiet --python .venv --editable .
	touch $@

.venv/installed-dev: pyproject.toml .venv/pyvenv.cfg | $(filter $(OWN_UV),$(UV))
	"$(UV)" pip install --quiet --python .venv --editable '.[dev]'
	touch .venv/installed $@
