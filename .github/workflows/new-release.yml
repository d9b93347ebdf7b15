name: New Khronos release

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - name: Compare the newest release with the lock
        run: bash .ci/new-release >"$RUNNER_TEMP/report.md"
      - name: Open an issue, once for each release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          report=$RUNNER_TEMP/report.md
          [ -s "$report" ] || exit 0
          cat "$report" >>"$GITHUB_STEP_SUMMARY"
          title=$(sed -n '1s/^## //p' "$report")
          titles=$(gh issue list --state all --search 'in:title "OpenCL registry"' --json title --jq '.[].title')
          if ! grep --quiet --line-regexp --fixed-strings "$title" <<<"$titles"; then
            # An issue holds 65,536 characters. The run's summary has the whole report.
            head --bytes 60000 "$report" | gh issue create --title "$title" --body-file -
          fi
