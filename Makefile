PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow bytecode lint lint-browser docs snapshots

demo: .venv/installed
	$(BIN)/runcard build examples/runs -o site

# With worksteal, the tests of a file stay together, so what they share is built once.
PYTEST := $(BIN)/pytest -n auto --dist worksteal

test: bytecode
	$(PYTEST) -m "not slow"

test-slow: bytecode
	$(PYTEST) -m slow

# Under PYTHONDONTWRITEBYTECODE, each command that a test starts would compile all the source again.
bytecode: .venv/installed
	$(BIN)/python -m compileall -q src

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-browser:
	npm ci --silent --prefix .ci/browser
	.ci/browser/node_modules/.bin/tsc --project .ci/browser
	.ci/browser/node_modules/.bin/eslint --config .ci/browser/eslint.config.mjs \
		$$(grep -rl --include='*.js' '^// @ts-check' templates/static)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

docs: .venv/installed
	sed '/^## /,$$d' docs/findings.md > docs/findings.tmp
	$(BIN)/python -c "from runcard.diagnose.explain import catalogue; print(catalogue(), end='')" >> docs/findings.tmp
	mv docs/findings.tmp docs/findings.md

snapshots: .venv/installed
	$(BIN)/python tests/snapshots.py
