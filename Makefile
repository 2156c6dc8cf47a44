# Needs only Python 3.11 or later and make: every target first sets up what it needs in $(VENV).

PYTHON ?= python3
VENV   ?= .venv
BIN    := $(VENV)/bin

help:
	@echo 'make demo    take the sample corpus through all eight stages (the pipeline is demo.mk)'
	@echo 'make test    run the tests; those on public corpora too if TMCLI_CORPORA names their folder'
	@echo 'make lint    run ruff, mypy and import-linter'
	@echo 'make bench   time tmcli beside its peers on the corpora in TMCLI_CORPORA; BENCH="--only pipeline" chooses'
	@echo 'make bench-scale   the same on millions of generated documents, and on Dask; needs 15 GB of disk'

demo: $(VENV)/.installed
	$(MAKE) --no-print-directory -f demo.mk TMCLI=$(BIN)/tmcli PROJECT=build/demo all search
	$(BIN)/tmcli status --project build/demo

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -q -n auto $(TESTS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(BENCH)

bench-scale: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks --only scale --only scale-short --only scale-dask $(BENCH)

INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

$(VENV)/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("tmcli needs Python 3.11; set PYTHON=...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(INSTALL) .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) '.[dev]'
	touch $@

# After the others, so that two installers never run at once under -j.
$(VENV)/.installed-bench: $(VENV)/.installed-dev
	$(INSTALL) '.[bench]'
	touch $@

.PHONY: help demo test lint bench bench-scale
