name: Tests

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    # This image has Node.js, Chrome and Firefox. GitHub sets CI, under which the browser tests may not skip.
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: sudo apt-get update
      - run: >-
          sudo apt-get install --yes --no-install-recommends
          poppler-utils fonts-liberation texlive-latex-base texlive-latex-recommended
      - run: make lint lint-browser
      - run: make test test-slow
