name: Release

on:
  release:
    types: [published]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - {architecture: x86_64, runner: ubuntu-24.04}
          - {architecture: aarch64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # Humble's Ubuntu: a program linked against its C library also runs on later ones.
    container: ubuntu:22.04
    timeout-minutes: 30
    env:
      ARCHIVE: astar-linux-${{ matrix.architecture }}.tar.gz
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl gcc libc6-dev
      - uses: ./.github/actions/rust
      - run: cargo test --locked --release
      - run: cargo build --locked --release --bin astar
      - run: tar --create --gzip --file "$ARCHIVE" LICENSE --directory target/release astar
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.architecture }}
          path: ${{ env.ARCHIVE }}
          if-no-files-found: error

  wheels:
    strategy:
      matrix:
        include:
          - {architecture: x86_64, runner: ubuntu-24.04}
          - {architecture: aarch64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # An old C library, so that the wheel installs on any later one.
    container: quay.io/pypa/manylinux_2_28_${{ matrix.architecture }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/rust
      - run: |
          python3.10 -m venv /tmp/build
          source /tmp/build/bin/activate
          pip install --require-hashes -r scripts/wheels/python.txt -r scripts/wheels/tools.txt
          maturin build --locked --release --manifest-path python/Cargo.toml --compatibility manylinux_2_28 --out dist
          pip install --no-deps dist/*.whl
          pytest python/tests
      - if: matrix.architecture == 'x86_64'
        run: /tmp/build/bin/maturin sdist --manifest-path python/Cargo.toml --out dist
      - uses: actions/upload-artifact@v6
        with:
          name: python-${{ matrix.architecture }}
          path: dist/*
          if-no-files-found: error

  attach:
    needs: [build, wheels]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          sha256sum astar* >SHA256SUMS
          gh release upload "$GITHUB_REF_NAME" astar* SHA256SUMS --clobber
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
