# Each target sets up what it needs from a bare Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
TOO_OLD = Python 3.11 or later is needed. Name one, as in: make PYTHON=python3.12
CHECK_VERSION = import sys; sys.exit("$(TOO_OLD)" if sys.version_info < (3, 11) else 0)

.PHONY: run test test-all lint always

run: $(VENV)/.run
	$(BIN)/pca-conformance run $(ARGS)

test: $(VENV)/.test
	$(BIN)/pca-conformance setup julia prcomp octave ml-pca
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

# Also Octave's statistics package, PyTorch, dask-ml, Spark, Scanpy, faiss, FactoMineR and
# MultivariateStats.jl. Spark needs Java 17.
test-all: test $(VENV)/.pytorch,dask-ml,spark,scanpy,faiss
	$(BIN)/python -m pytest -m heavy $(ARGS)

lint: $(VENV)/.test $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python docs/generate.py --check

# A failed attempt leaves an environment without pip, or of a Python that is too old. So the
# environment is checked at each run, and is made again if it cannot be used.
$(VENV)/pyvenv.cfg: always
	@{ $(BIN)/python -c '$(CHECK_VERSION)' && \
		{ $(BIN)/python -c 'import pip' || $(BIN)/python -m ensurepip; }; } >/dev/null 2>&1 || \
	{ $(PYTHON) -c '$(CHECK_VERSION)' && \
		if [ -f $@ ]; then rm -f $(BIN)/python*; fi && \
		$(PYTHON) -m venv $(VENV); }

$(VENV)/.run: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.%: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
