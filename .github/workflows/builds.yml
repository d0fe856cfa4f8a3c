name: Builds

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  PYTHONUTF8: 1
  FLET_CLI_NO_RICH_OUTPUT: 1

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: apk, runner: ubuntu-latest }
          - { target: ipa, runner: macos-latest }
          - { target: linux, runner: ubuntu-latest }
          - { target: macos, runner: macos-latest }
          - { target: windows, runner: windows-latest }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: pip install flet==1.0.5 flet-cli==1.0.5
      - if: matrix.target == 'linux'
        run: |
          sudo apt-get update
          flet --version --json | jq -r '.linux_dependencies[]' | xargs sudo apt-get install -y
      - run: |
          version=$(cd app && python -c "import hairline; print(hairline.__version__)")
          flet build ${{ matrix.target }} --yes --python-version 3.14 --build-version "$version" --build-number "$GITHUB_RUN_NUMBER"
      # An artifact would lose the programs' right to run.
      - run: tar -czf hairline-${{ matrix.target }}.tar.gz -C build ${{ matrix.target }}
      - uses: actions/upload-artifact@v5
        with:
          name: hairline-${{ matrix.target }}
          path: hairline-${{ matrix.target }}.tar.gz
          if-no-files-found: error
