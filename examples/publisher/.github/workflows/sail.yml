# Checks each pull request that changes sail.toml, and renews the document every day.
#
# It needs three repository variables:
#   SAIL_ORIGIN     where the document is served, such as https://example.com
#   SAILCHECK_GIT   the URL of sailcheck's repository
#   SAILCHECK_REV   the commit of sailcheck to install
name: SAIL

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
    paths: [sail.toml]
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SAIL_ORIGIN: ${{ vars.SAIL_ORIGIN }}
  SAILCHECK_GIT: ${{ vars.SAILCHECK_GIT }}
  SAILCHECK_REV: ${{ vars.SAILCHECK_REV }}

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit, and the base as its first parent
      - name: Install sailcheck
        run: cargo install --locked --git "$SAILCHECK_GIT" --rev "$SAILCHECK_REV" sailcheck
      - name: Lint
        run: sailcheck lint sail.toml --format github --deny-warnings
      - name: Find the old version
        # The old version is empty if the pull request adds the document, or fixes an invalid one that sites ignore.
        run: |
          base=$(git rev-parse --verify HEAD^)
          old="$RUNNER_TEMP/old.toml"
          { git show "$base:sail.toml" > "$old" && sailcheck lint "$old" > /dev/null; } || : > "$old"
      - name: Say what changes, and from when new addresses are safe
        run: sailcheck diff "$RUNNER_TEMP/old.toml" sail.toml --format github
      - name: Refuse a change that can refute your own requests
        # Add the label once nothing sends from the addresses that the change drops.
        env:
          ALLOW: ${{ contains(github.event.pull_request.labels.*.name, 'traffic-moved') && 'refuted-by-old,refuted-by-new' || 'refuted-by-old' }}
        run: sailcheck diff "$RUNNER_TEMP/old.toml" sail.toml --deny-warnings --allow "$ALLOW"

  renew:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    concurrency: sail-renewal
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - name: Install sailcheck
        run: cargo install --locked --git "$SAILCHECK_GIT" --rev "$SAILCHECK_REV" sailcheck
      - name: Renew
        run: sailcheck renew sail.toml --expires-in 14d
      - name: Commit
        # This push starts no other workflow. If one of yours deploys the site, call it from here.
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git commit --message 'Renew the SAIL document' sail.toml
          git push
      - name: Fail if renewals do not reach the origin
        run: sailcheck lint "$SAIL_ORIGIN" --deny-warnings --now "$(date -u -d '+7 days' +%FT%TZ)"
