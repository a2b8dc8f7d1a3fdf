PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/app
	$(BIN)/audit-tui --demo

test: .venv/test
	$(BIN)/pytest -n auto $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/app
	$(BIN)/python docs/generate.py
	$(BIN)/python docs/screenshot.py

bench: .venv/dev
	$(BIN)/python benchmarks/peers.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/test .venv/dev: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[$*]"
	touch $@ .venv/test .venv/app
