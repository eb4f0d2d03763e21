# Generated from publish.toml by `go run ./internal/host/release -apply`.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Check that the tag is this version
        run: test "$GITHUB_REF_NAME" = v[[.Version]]
      - run: go run ./internal/host/release
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*.* dist/SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
[[- if .Package]]
      - name: Publish to npm, with the front package last
        run: |
          npm config set "$(npm config get registry | cut -d: -f2-):_authToken" "$NODE_AUTH_TOKEN"
          for file in ./dist/npm/*-{darwin,linux,win32}-*.tgz ./dist/npm/squiggle-[[.Version]].tgz; do
            npm publish --access public "$file"
          done
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
[[- end]]
