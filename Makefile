PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs outputs picture examples forecaster forecaster-curves

demo: .venv/installed
	$(BIN)/samplewise analyze --example digits --cost-per-row 2 --value-per-point 50000 --out report.html

test: .venv/installed-dev
	$(BIN)/pytest -q -rs -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python scripts/reference.py
	$(BIN)/python -m samplewise.gallery.docs docs

# `make outputs ARGS="record FOLDER"` before and after a change, then ARGS="compare BEFORE AFTER".
outputs: .venv/installed-dev
	$(BIN)/python scripts/record_outputs.py $(ARGS)

picture: .venv/installed
	$(BIN)/python scripts/readme_picture.py

examples: .venv/installed
	$(BIN)/python -m pip install --quiet torch
	$(BIN)/python examples/network.py

forecaster: .venv/installed-dev
	PYTHONPATH=src:scripts OMP_NUM_THREADS=1 $(BIN)/python -m forecasting.train

forecaster-curves: .venv/installed-dev
	PYTHONPATH=src:scripts OMP_NUM_THREADS=1 $(BIN)/python -m forecasting.measure

# Such as `make benchmark-blend ARGS=speed`. docs/accuracy.md has the figures.
benchmark-%: .venv/installed-dev
	PYTHONPATH=src:scripts OMP_NUM_THREADS=1 $(BIN)/python benchmarks/$*.py $(ARGS)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
