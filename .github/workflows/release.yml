name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag names the version, and the changelog has it
        run: |
          grep -F "project(profsim VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
          grep -Fx "## ${GITHUB_REF_NAME#v}" CHANGELOG.md
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: tools/package build/files
      - name: The command and the wheel work
        run: |
          build/files/profsim test scenarios
          python3 -m venv build/user
          build/user/bin/pip install --no-index build/files/*.whl
          build/user/bin/profsim check scenarios/examples/healthy.py
      - run: sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .
        working-directory: build/files
      - uses: actions/upload-artifact@v4
        with:
          name: files
          path: build/files
          if-no-files-found: error
  # A job of its own, so that nothing that the build runs can write to the repository.
  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: files
          path: files
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: >-
          gh release create "$GITHUB_REF_NAME" files/* --draft --verify-tag
          --notes "Before you upgrade, read $GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md"
