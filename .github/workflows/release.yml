name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: make test
      - run: .venv/bin/python -m build
      - name: Check that the tag is the package's version
        run: test -f "dist/recall_local-${GITHUB_REF_NAME#v}-py3-none-any.whl"
      - name: Add the installers and checksums
        working-directory: dist
        run: |
          cp ../install.sh ../install.ps1 ../uninstall.sh ../uninstall.ps1 .
          sha256sum -- * > "$RUNNER_TEMP/checksums.txt"
          mv "$RUNNER_TEMP/checksums.txt" .
      - run: gh release create "$GITHUB_REF_NAME" dist/* --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
