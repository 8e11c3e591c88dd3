PYTHON ?= python3
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
WORKERS ?= 2

VENV := .venv
R_ENV := $(CURDIR)/.r-env
# The environment's own Python must embed its R, whatever other R the machine has.
IN_R := PATH="$(R_ENV)/bin:$$PATH" R_HOME="$(R_ENV)/lib/R" "$(R_ENV)/bin/python"
PYTEST := -m pytest -n $(WORKERS) --dist loadfile

.PHONY: demo test test-all test-slow test-r test-install test-oldest lint notebooks benchmark references \
	random-workflows

demo: $(VENV)/.runtime
	$(VENV)/bin/python -m pyensemble

test: $(VENV)/.dev
	$(VENV)/bin/python $(PYTEST)

test-all: test test-slow

# The exhaustive sweeps, and the tests that start processes or take seconds.
test-slow: $(VENV)/.dev
	$(VENV)/bin/python $(PYTEST) --all -m slow

test-r: .r-env/.ready
	$(IN_R) $(PYTEST) --live-r -m r

# Any number of random workflows against live R, from any seed.
COUNT ?= 1000
SEED ?= 1
random-workflows: .r-env/.ready
	$(IN_R) -m tests.random_workflows --count $(COUNT) --seed $(SEED)

# A wheel and a git URL of the last commit, each in a fresh environment outside the checkout.
test-install: $(VENV)/.dev
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" .ci/install

# The same tests on the oldest versions that pyproject.toml admits.
test-oldest: $(VENV)/.dev
	$(VENV)/bin/uv venv --quiet --allow-existing --python $(VENV)/bin/python .venv-oldest
	$(VENV)/bin/uv pip install --quiet --python .venv-oldest --resolution lowest-direct \
		--editable ".[test]"
	NUMBA_CACHE_DIR=.venv-oldest/kernels .venv-oldest/bin/python $(PYTEST)

# Runs the vignettes without rewriting them; the one that imports r_compat runs beside R.
notebooks: $(VENV)/.dev .r-env/.ready
	$(VENV)/bin/python -m pytest -n $(WORKERS) --notebooks tests/vignettes -m "not r"
	$(IN_R) -m pytest --notebooks --live-r tests/vignettes -m r

benchmark: .r-env/.ready
	$(IN_R) -m benchmarks $(CASES)

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/lint-imports --no-cache
	$(VENV)/bin/mypy

# `make references CASES="rng partitions"` rewrites only those.
references: .r-env/.ready
	$(IN_R) -m tests.support.references tests/reference $(CASES)

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@

.r-env/.built: r_compat/environment.yml
	@test -n "$(CONDA)" || { echo "R comes from conda-forge: install micromamba, mamba or conda."; exit 1; }
	rm -rf "$(R_ENV)"
	"$(CONDA)" env create --yes --quiet --prefix "$(R_ENV)" --file $<
	@# Both are pure R, so their builds for R 4.4 work here; only the solver would object.
	"$(CONDA)" install --yes --quiet --prefix "$(R_ENV)" --override-channels --channel conda-forge \
		--no-deps r-klar=1.7_4 r-questionr=0.8.2
	touch $@

.r-env/.ready: .r-env/.built pyproject.toml
	$(IN_R) -m pip install --quiet --editable ".[test]"
	touch $@
