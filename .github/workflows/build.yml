name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    # The executable needs the glibc that it was built with, or a newer one.
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run
      # An artifact keeps neither links nor the right to run.
      - run: tar --directory dist --create --gzip --file evenpoint-linux-folder.tar.gz evenpoint
      - uses: actions/upload-artifact@v4
        with:
          name: evenpoint-linux
          path: dist/evenpoint-linux-*
      - uses: actions/upload-artifact@v4
        with:
          name: evenpoint-linux-folder
          path: evenpoint-linux-folder.tar.gz

  font:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes fonts-wqy-microhei
      - run: python3 resources/packaging/borrowed.py
      - uses: actions/upload-artifact@v4
        with:
          name: borrowed
          path: build/borrowed

  windows-and-macos:
    needs: font
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: windows, programs: .venv/Scripts, result: dist/evenpoint }
          - { system: macos, programs: .venv/bin, result: Evenpoint.zip }
    runs-on: ${{ matrix.system }}-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: borrowed
          path: build/borrowed
      - run: python resources/bootstrap.py test
      - run: ${{ matrix.programs }}/python -m pip install --editable '.[dev]'
      - run: ${{ matrix.programs }}/pyinstaller --noconfirm build.spec
      - run: ${{ matrix.programs }}/python -X utf8 resources/packaging/smoke.py
      - if: matrix.system == 'macos'
        run: ditto -c -k --keepParent dist/Evenpoint.app Evenpoint.zip
      - uses: actions/upload-artifact@v4
        with:
          name: evenpoint-${{ matrix.system }}
          path: ${{ matrix.result }}
