name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  command:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A program needs the glibc that it was built with, so these build in Ubuntu 22.04.
          - { runner: ubuntu-24.04, container: "buildpack-deps:jammy", target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: "buildpack-deps:jammy", target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install rustup in the container
        if: matrix.container
        run: |
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - run: rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
      - run: cargo +stable install --locked --path cli --target "$TARGET" --root built
      - name: Try it
        working-directory: built
        run: |
          bin/sailcheck init
          bin/sailcheck compile --config sailcheck.toml --out sailcheck.bundle
          bin/sailcheck check --bundle sailcheck.bundle --ip 192.0.2.1 --user-agent Googlebot
      - name: Pack it
        run: |
          mkdir -p dist "sailcheck-$TARGET"
          cp built/bin/* LICENSE-* cli/README.md "sailcheck-$TARGET"
          tar -czf "dist/sailcheck-$TARGET.tar.gz" "sailcheck-$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  webassembly:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: The tag names the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(node --print 'require("./package.json").version')"
      - run: rustup toolchain install stable --profile minimal --no-self-update --target wasm32-unknown-unknown
      - run: make build
      - run: tar -czf dist/sailcheck-explorer.tar.gz -C dist explorer
      - uses: actions/upload-artifact@v4
        with:
          name: part-webassembly
          path: |
            dist/sailcheck.tgz
            dist/sailcheck-filter.wasm
            dist/sailcheck-explorer.tar.gz
          if-no-files-found: error

  release:
    needs: [test, command, webassembly]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: part-*
          merge-multiple: true
      - run: sha256sum sailcheck* > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: "*"
      - name: Draft the release
        if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes sailcheck* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
