# Each target sets up what it needs from a bare Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test test-all lint

run: $(VENV)/.run
	$(BIN)/pca-conformance run $(ARGS)

test: $(VENV)/.test
	$(BIN)/pca-conformance setup julia prcomp octave ml-pca
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

# Also Octave's statistics package, PyTorch, dask-ml and Spark. Spark needs Java 17.
test-all: test $(VENV)/.pytorch,dask-ml,spark
	$(BIN)/python -m pytest -m heavy $(ARGS)

lint: $(VENV)/.test $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
