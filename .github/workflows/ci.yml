name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    # Debian packages the browser and the database that the full run needs.
    runs-on: ubuntu-latest
    container: python:3.14-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.14", "3.15"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable ".[dev,tray]"
      - run: python -m pytest -q -n auto --dist loadfile
      - if: runner.os != 'Windows'
        run: ./install.sh && ./uninstall.sh
      - if: runner.os == 'Windows'
        run: ./install.ps1; ./uninstall.ps1
