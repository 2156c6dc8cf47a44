# Needs only Python 3.11 or later and make: every target first sets up what it needs in $(VENV).

PYTHON ?= python3
VENV   ?= .venv
BIN    := $(VENV)/bin

help:
	@echo 'make demo    take the sample corpus through all eight stages (the pipeline is demo.mk)'
	@echo 'make test    run the tests; those on public corpora too if TMCLI_CORPORA names their folder'
	@echo 'make lint    run ruff, mypy and import-linter'
	@echo 'make docs    write docs/reference.md and docs/terminal.svg again'
	@echo 'make check-install   install the last commit with pip and uv, and run it; INSTALLS="--python python3.14" chooses'
	@echo 'make check-bounds    run the tests on the oldest dependencies that pyproject.toml allows; both need uv'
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

docs: $(VENV)/.installed
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.picture

check-install:
	$(PYTHON) -m scripts.check_install $(INSTALLS)

check-bounds:
	uv venv --quiet --clear --python 3.11 build/lowest
	uv pip install --quiet --python build/lowest --resolution lowest-direct --editable '.[embeddings,lemmas,dask,png]'
	uv pip install --quiet --python build/lowest --constraint constraints.txt conlleval odfpy openpyxl pytest pytest-xdist
	uv pip install --quiet --python build/lowest scikit-learn
	build/lowest/bin/python -m pytest -q -n auto $(TESTS)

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

.PHONY: help demo test lint docs check-install check-bounds bench bench-scale
