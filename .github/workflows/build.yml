name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  borrow:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      - name: Check that the tag names this version, and that the changelog describes it
        if: github.ref_type == 'tag'
        run: python resources/packaging/release_notes.py "$GITHUB_REF_NAME"
      - name: Gather the notices from the source of the very Qt that is shipped
        run: |
          version=$(python -c 'from PySide6.QtCore import qVersion; print(qVersion())')
          for module in qtbase qtsvg; do
            git clone --quiet --depth 1 --branch "v$version" "https://github.com/qt/$module" "build/qt/$module"
          done
          python resources/packaging/qt_notices.py build/qt/*
      - run: sudo apt-get update && sudo apt-get install --yes fonts-wqy-microhei
      - run: python resources/packaging/borrowed.py
      - uses: actions/upload-artifact@v7
        with:
          name: borrowed
          path: build/borrowed

  linux:
    needs: borrow
    runs-on: ubuntu-latest
    # The executable needs the glibc that it was built with, or a newer one.
    container:
      image: ubuntu:22.04
      options: --init # to reap the programs that the tests end
    env:
      LANG: C.UTF-8
    timeout-minutes: 60
    steps:
      - name: Install what the checkout and Python need
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
            ca-certificates git libsqlite3-0 lsb-release tzdata
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
        env:
          # The runner's own cache holds a Python for its newer glibc.
          AGENT_TOOLSDIRECTORY: /opt/tools
      - uses: actions/download-artifact@v8
        with:
          name: borrowed
          path: build/borrowed
      - run: bash .ci/run
      # An archive keeps the links, and the right to run.
      - run: tar --directory dist --create --gzip --file dist/evenpoint-linux-x86_64.tar.gz evenpoint
      - uses: actions/upload-artifact@v7
        with:
          name: evenpoint-linux
          path: dist/evenpoint-linux-*
          if-no-files-found: error

  windows-and-macos:
    needs: borrow
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows, programs: .venv/Scripts }
          - { system: macos, programs: .venv/bin }
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v8
        with:
          name: borrowed
          path: build/borrowed
      - run: python resources/bootstrap.py test
      - run: ${{ matrix.programs }}/python -m pip install --editable '.[dev]'
      - run: ${{ matrix.programs }}/pyinstaller --noconfirm build.spec
      - run: ${{ matrix.programs }}/python -X utf8 resources/packaging/smoke.py
      - if: matrix.system == 'windows'
        run: python -m zipfile --create evenpoint-windows-x86_64.zip dist/evenpoint
      - if: matrix.system == 'macos'
        run: ditto -c -k --keepParent dist/Evenpoint.app "evenpoint-macos-$(uname -m).zip"
      - uses: actions/upload-artifact@v7
        with:
          name: evenpoint-${{ matrix.system }}
          path: evenpoint-*.zip
          if-no-files-found: error

  release:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [linux, windows-and-macos]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: evenpoint-*
          merge-multiple: true
          path: dist
      - run: sha256sum evenpoint-* > SHA256SUMS
        working-directory: dist
      - run: python3 resources/packaging/release_notes.py "$GITHUB_REF_NAME" > notes.md
      - run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --title "Evenpoint ${GITHUB_REF_NAME#v}" --notes-file notes.md
        env:
          GH_TOKEN: ${{ github.token }}
