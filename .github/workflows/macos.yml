# The Rust tests on macOS. `.ci/run` covers Linux, the linters and the web app.
name: macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: macos-${{ github.ref }}
  cancel-in-progress: true

jobs:
  rust:
    runs-on: macos-15
    timeout-minutes: 45
    env:
      CARGO_INCREMENTAL: "0"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The relay's build script builds the web app.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable && rustup default stable
      # Apple's bash is version 3.2, which has no bracketed paste.
      - name: Install the programs that the tests type into
        run: brew install bash fish tmux
      - name: Make sh run dash, as on Debian, where the tests' scripts are written
        run: sudo ln -sf /bin/dash /private/var/select/sh
      - run: cargo build --locked --workspace --all-targets
      - name: Test
        run: |
          # The tests of limits hold more connections than the default of 256 descriptors.
          ulimit -n 10240
          # With CI set, a test fails where it would otherwise say that it was skipped.
          # Here those that need Linux's namespaces, dpkg or pebble have to be skipped.
          unset CI
          cargo test --locked --workspace --no-fail-fast -- --test-threads 6
