PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
TESTABLE := .venv/testable
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable
# The test processes fill two cores, and further threads would only wait for each other.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --dist loadfile --no-loadscope-reorder

# Real data for the tests that need it: a folder with `data/` and `layouts/` in it. They skip without.
export COUNTERPLAY_TEST_DATA ?= ../shared

.PHONY: run ui browser latex test test-system bench lint lint-types lint-style format docs install constraints

run: $(INSTALLED)  ## Run the study. Pass options as ARGS="--offline --agents 200".
	@$(BIN)/counterplay run $(ARGS)

ui: $(INSTALLED)  ## Serve the Dagster UI. It takes the same ARGS.
	@$(BIN)/counterplay ui $(ARGS)

test: $(TESTABLE)
	$(PYTEST) --numprocesses 2 --ignore tests/system -m "not system" $(ARGS)

test-system: $(TESTABLE)  ## A third process works while others wait for a server, a schedule or the network.
	$(PYTEST) --numprocesses 3 -m system $(ARGS)

bench: $(INSTALLED)  ## Print every speed and memory ratio. The rivals get an environment of their own.
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv/rivals
	$(BIN)/uv pip install --quiet --python .venv/rivals dice-ml inspect-ai mistralrs openai
	$(BIN)/python benchmarks/embedded.py .venv/rivals/bin/python
	$(BIN)/python benchmarks/whole_study.py $(COUNTERPLAY_TEST_DATA)/data
	$(BIN)/python benchmarks/what_if.py $(COUNTERPLAY_TEST_DATA)/data
	$(BIN)/python benchmarks/default_advisor.py $(COUNTERPLAY_TEST_DATA)/data
	$(BIN)/python benchmarks/reader.py
	$(BIN)/python benchmarks/learned.py
	$(BIN)/python benchmarks/impact.py $(COUNTERPLAY_TEST_DATA)/data
	$(BIN)/python benchmarks/committee.py $(COUNTERPLAY_TEST_DATA)/data
	$(BIN)/python benchmarks/boosted.py $(COUNTERPLAY_TEST_DATA)/data
	$(BIN)/python benchmarks/least_cost.py .venv/rivals/bin/python
	$(BIN)/python benchmarks/tenfold.py
	$(BIN)/python benchmarks/periods.py
	$(BIN)/python benchmarks/million.py
	$(BIN)/python benchmarks/census.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/throughput.py .venv/rivals/bin/python

lint: $(TESTABLE)  ## On a new machine mypy takes longer than all the rest, so it has a core to itself.
	@$(MAKE) --no-print-directory --jobs 2 lint-types lint-style

lint-types:
	$(BIN)/mypy

lint-style:
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqlfluff lint dbt/models dbt/tests
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: $(INSTALLED)  ## Write dbt's sources and the data dictionary again.
	$(BIN)/python -m warehouse.dbt_sources
	$(BIN)/python -m warehouse.dictionary > docs/warehouse.md

install: $(INSTALLED)

browser:  ## Install Debian's Chromium, for the browser test, which skips without it.
	command -v chromium || { apt-get update -qq && apt-get install -y -qq chromium; }

latex:  ## Install Debian's pdflatex, for the test of the exported tables, which skips without it.
	command -v pdflatex || { apt-get update -qq && apt-get install -y -qq --no-install-recommends texlive-latex-base; }

constraints: $(TESTABLE)  ## Pin the versions that are installed now. Those with a marker are kept by hand, for older Macs.
	{ $(BIN)/uv pip freeze --python $(BIN)/python --exclude-editable | grep -vE '^(pip|setuptools|uv|cryptography|onnxruntime)=='; \
		grep ';' constraints.txt; } > constraints.new && mv constraints.new constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info[:2] <= (3, 13) or sys.exit("Counterplay needs Python 3.11 to 3.13. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(INSTALL) '.[dev]'
	@touch $@

$(TESTABLE): $(INSTALLED)
	$(INSTALL) '.[test-models]'
	@touch $@
