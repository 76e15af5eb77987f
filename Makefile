PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run setup test test-slow test-slurm lint bench

run: setup
	$(BIN)/snakemake

setup: .venv/.installed

test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --dist loadfile

test-slow: .venv/.installed-dev
	$(BIN)/python -m pytest -m slow

# The Slurm plugin slows Snakemake wherever Slurm's clients are, so it stays out of .venv.
test-slurm: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --upgrade --no-deps \
		--target .venv/slurm snakemake-executor-plugin-slurm snakemake-executor-plugin-slurm-jobstep
	PYTHONPATH="$$PWD/.venv/slurm" tests/study/one-node-slurm.sh $(BIN)/python -m pytest -m slurm

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "unitmech needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing unitmech and its libraries into .venv"
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing unitmech, its peers and its test tools into .venv"
	$(INSTALL) '.[dev,peers]'
	@touch $@ .venv/.installed
