# A GitHub workflow that fails a pull request for the errors that it introduces, and marks them in its diff.
name: squiggle
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit, and the base as its first parent
      # Install the project's toolchain and dependencies here.
      - name: Install squiggle
        shell: bash
        run: curl -fsSL "$SQUIGGLE_RELEASE_URL/install.sh" | sh -s -- --into "$RUNNER_TEMP"
        env:
          SQUIGGLE_RELEASE_URL: ${{ vars.SQUIGGLE_RELEASE_URL }} # where you keep a release's files
      - run: '"$RUNNER_TEMP/squiggle" check --since HEAD^ --format sarif > "$RUNNER_TEMP/squiggle.sarif"'
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: ${{ runner.temp }}/squiggle.sarif
