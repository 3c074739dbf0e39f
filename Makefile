PYTHON ?= python3.11
BIN := .venv/bin

.PHONY: install run test test-browser test-clients test-ollama test-install lint openapi lock

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

run: install
	$(BIN)/synthesis serve

test: install
	$(BIN)/pytest

test-browser: install
	$(BIN)/pytest -m browser

test-clients: install
	$(BIN)/pytest -m clients

test-ollama: install
	$(BIN)/pytest -m ollama

test-install:
	$(PYTHON) scripts/check_installation.py

openapi: install
	$(BIN)/synthesis openapi > openapi/openapi.json

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Run it after a change to the dependencies in pyproject.toml.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock
