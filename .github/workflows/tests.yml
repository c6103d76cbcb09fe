# This workflow has passed actionlint, but has not yet run on GitHub.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  quick-tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends gnumeric
      - run: uv sync --locked --extra test
      # With CI set, a missing Chromium or Gnumeric fails a test. Only the Linux runner has them.
      - if: runner.os == 'Linux'
        run: uv run --no-sync pytest
      - if: runner.os != 'Linux'
        run: CI='' uv run --no-sync pytest
        shell: bash

  windows-zip:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - uses: mamba-org/setup-micromamba@v2
      - run: packaging/windows/build
      - uses: actions/upload-artifact@v4
        with:
          name: windows-zip
          path: dist/MLP-EFS-windows.zip

  windows-zip-runs:
    needs: windows-zip
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: windows-zip
      - run: Expand-Archive MLP-EFS-windows.zip "Données de Zoë"
      - run: '& "./Données de Zoë/MLP-EFS/efs.bat" run tests/data/awkward/five-features.csv --out study.zip'
