PYTHON ?= python3
TESTS ?= -n 2
TOOLS := .env-test/bin

.PHONY: demo test lint bench report report-openblas report-arm64 vectors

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

IDENTICAL := grep -q '^ "verdict": "identical"'

report: .env-test/ready
	.ci/with-r $(TOOLS)/rlogreg audit --examples 18000 --public-data --out parity_reports
	$(IDENTICAL) parity_reports/report.json

report-openblas: .env-test/ready
	.ci/with-r .ci/with-openblas sh -c 'LD_PRELOAD=$$RLOGREG_TEST_OPENBLAS OPENBLAS_NUM_THREADS=1 \
		$(TOOLS)/rlogreg audit --examples 2000 --public-data --out parity_reports/openblas'
	$(IDENTICAL) parity_reports/openblas/report.json

report-arm64: .env-test/ready
	rm -rf build/for-arm64
	$(TOOLS)/rlogreg audit --export build/for-arm64
	cd build/for-arm64 && $(or $(ARM64_RSCRIPT),$(error set ARM64_RSCRIPT)) run.R
	$(TOOLS)/rlogreg audit --recorded build/for-arm64 --out parity_reports/arm64
	$(IDENTICAL) parity_reports/arm64/report.json

vectors: .env-test/ready
	.ci/with-r $(TOOLS)/python -m rlogreg.auditing.vectors

# In ABI mode, rpy2 installs before R does and then fits whichever R is found.
.PRECIOUS: .env-%/ready
.env-%/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .env-$*
	RPY2_CFFI_MODE=ABI .env-$*/bin/python -m pip install --quiet --editable '.$(if $(filter demo,$*),,[$*])'
	@touch $@
