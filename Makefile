PYTHON ?= python3
TESTS ?= -n 2
TOOLS := .env-test/bin

.PHONY: demo test lint bench report vectors

demo: .env-demo/ready
	@.env-demo/bin/rlogreg demo

test: .env-test/ready
	.ci/with-r .ci/with-openblas $(TOOLS)/python -m pytest $(TESTS)

lint: .env-test/ready
	$(TOOLS)/ruff check .
	$(TOOLS)/ruff format --check .
	$(TOOLS)/mypy
	$(TOOLS)/lint-imports

bench: .env-bench/ready
	.ci/with-r .ci/with-openblas .env-bench/bin/python -m benchmarks $(BENCH)

report: .env-test/ready
	.ci/with-r $(TOOLS)/rlogreg audit --examples 18000 --public-data --out parity_reports
	grep -q '^ "verdict": "identical"' parity_reports/report.json

vectors: .env-test/ready
	.ci/with-r $(TOOLS)/python -m rlogreg.auditing.vectors

# In ABI mode, rpy2 installs before R does and then fits whichever R is found.
.PRECIOUS: .env-%/ready
.env-%/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .env-$*
	RPY2_CFFI_MODE=ABI .env-$*/bin/python -m pip install --quiet --editable '.$(if $(filter demo,$*),,[$*])'
	@touch $@
