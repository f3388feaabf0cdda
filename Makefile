PYTHON ?= $(shell command -v python3.11 || command -v python3.12 || echo python3)
BIN := .venv/bin
IS_COMPILED := tokengrid --version 2>&1 | grep -qx compiled

.PHONY: install demo test test-cluster test-images test-install lint

# Compiles again once a compiled source has changed.
install: .venv/installed
	$(BIN)/$(IS_COMPILED) || $(BIN)/pip install --quiet --no-deps --editable .

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/python examples/demo.py

test: install
	$(BIN)/pytest -m 'not cluster'

test-cluster: install
	.ci/install-cluster-tools
	$(BIN)/pytest -m cluster

# As a user installs it: the newest releases that pyproject.toml allows, numpy 2 among them.
test-install:
	$(PYTHON) -m venv --clear build/plain
	build/plain/bin/pip install --quiet .
	build/plain/bin/$(IS_COMPILED)
	build/plain/bin/tokengrid extract examples/invoice.pdf | grep -c '"3836.40"'

test-images:
	.ci/rehearse-image

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
