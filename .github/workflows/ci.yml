name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - name: Keep Julia and R between runs
        uses: actions/cache@v4
        with:
          path: |
            ${{ runner.temp }}/pca-conformance
            ~/.julia
          key: runtimes-${{ runner.os }}-${{ runner.arch }}-${{ matrix.python }}-${{ hashFiles('pyproject.toml') }}
      - run: .ci/run
        env:
          PCA_CONFORMANCE_CACHE: ${{ runner.temp }}/pca-conformance
