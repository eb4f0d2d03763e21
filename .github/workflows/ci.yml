name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: golang:1.26-bookworm
      options: --privileged # for namespaces and FUSE
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the tests of upgrades build an earlier release
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: clippy, rust-src
      - run: apt-get update && apt-get install -y bzip2 && git config --global --add safe.directory "$PWD"
      - uses: mamba-org/setup-micromamba@v2
      - name: Install PHPStan, which only Packagist has
        run: |
          apt-get install -y --no-install-recommends composer unzip
          composer global require --no-interaction 'phpstan/phpstan:~2.1.0'
          composer global config --absolute bin-dir >>"$GITHUB_PATH"
      - run: .ci/run

  others:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # on Windows this is Git Bash, whose tools the tests use
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go vet ./...
      - name: Test, and skip what needs a tool that is missing
        run: env -u CI go test -timeout 45m ./...
