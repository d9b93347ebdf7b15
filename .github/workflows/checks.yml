name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian 12 has the PoCL and the Oclgrind that the tests are known to pass on.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Prepare the container
        run: |
          rustup component add clippy rustfmt
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Fetch the pinned registry, and the releases that the tests read
        shell: bash
        run: |
          cargo xtask fetch
          for tag in V2.2-11 v3.0.{1,2}-Provisional v3.0.3-rc v3.0.{4..19} v3.1.{0,1}; do
            cargo xtask fetch "$tag"
          done
      - run: CLBIND_REGISTRY_DIR="$PWD/downloads" bash .ci/checks
