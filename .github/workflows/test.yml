name: Test

on:
  push:
    branches: [main]
  pull_request:
  # New advisories come without a commit.
  schedule:
    - cron: "41 5 * * 1"
  workflow_call:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        target: [test, advisories]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: rustup toolchain install stable --profile default --no-self-update --target wasm32-unknown-unknown
      - name: Install the servers that the tests start
        if: matrix.target == 'test'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends apache2-bin haproxy logrotate lua-socket nginx-light nsd redis-server \
            php-cgi php-cli php-fpm prometheus wrk zstd libclang-dev nginx-dev valgrind
      # With CI set, a test fails where its data is absent, and ../shared is no part of the repository.
      - run: env -u CI make ${{ matrix.target }}
