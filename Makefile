PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install
INSTALL := $(PIP) --constraint constraints.txt --editable
TORCH := $(shell sed -n 's/^torch==//p' constraints.txt)
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
# `make GPU=1` takes the CUDA build of torch, and .venv then keeps it.
GPU ?= $(wildcard .venv/.torch-gpu)
TORCH_STAMP := .venv/.torch-$(if $(filter-out 0,$(GPU)),gpu,cpu)

define CHECK_PLATFORM
import platform, sys
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    sys.exit("unitmech needs Python 3.11 to 3.14, as torch $(TORCH) has no build for a later one. "
             "Name one, as in: make PYTHON=python3.13")
if sys.platform == "darwin":
    if platform.machine() != "arm64" or int(platform.mac_ver()[0].split(".")[0]) < 14:
        sys.exit("On a Mac, torch $(TORCH) needs Apple silicon, an arm64 Python, and macOS 14 or "
                 "later. On any other, use a Linux container or machine.")
endef
export CHECK_PLATFORM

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
	$(PIP) --quiet --constraint constraints.txt --upgrade --no-deps \
		--target .venv/slurm snakemake-executor-plugin-slurm snakemake-executor-plugin-slurm-jobstep
	for test in a_study the_main_job; do PYTHONPATH="$$PWD/.venv/slurm" \
		tests/study/two-node-slurm.sh $(BIN)/python -m pytest -m slurm -k $$test || exit; done

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	@$(PYTHON) -c "$$CHECK_PLATFORM"
	$(PYTHON) -m venv .venv

# On Linux, the default index has only the CUDA build. A Mac's build is for the CPU anyway.
.venv/.torch-cpu: constraints.txt | $(BIN)/python
	@echo "Installing torch for the CPU. For an NVIDIA GPU, use: make GPU=1"
	@[ "$$(uname)" != Linux ] \
		|| $(PIP) --no-deps 'torch==$(TORCH)+cpu' 2>/dev/null \
		|| $(PIP) --no-deps --retries 1 --timeout 15 --index-url $(TORCH_INDEX) 'torch==$(TORCH)+cpu' \
		|| echo "The CPU build is out of reach, so the default one follows: about 3 GB, with CUDA."
	@rm -f .venv/.torch-gpu
	@touch $@

.venv/.torch-gpu: constraints.txt | $(BIN)/python
	@echo "Installing torch with CUDA, which is about 3 GB"
	$(PIP) --constraint constraints.txt 'torch===$(TORCH)'
	@rm -f .venv/.torch-cpu
	@touch $@

.venv/.installed: pyproject.toml $(TORCH_STAMP)
	@echo "Installing unitmech and its libraries into .venv"
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml $(TORCH_STAMP)
	@echo "Installing unitmech, its peers and its test tools into .venv"
	$(INSTALL) '.[dev,peers]'
	@touch $@ .venv/.installed
