name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: Swatinem/rust-cache@v2
        with:
          cache-directories: ~/.cache/logfall
      - run: scripts/package
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes target/logfall-*.tar.gz dist/logfall.html
        env:
          GH_TOKEN: ${{ github.token }}
