#!/usr/bin/env bash
# Builds the filter or the command of the previous release, for the tests of an upgrade:
#
#   previous.sh COMMIT filter|command TARGET_DIR FILE
#
# The build is not optimized, which makes it several times quicker and changes no behaviour.
set -euo pipefail

commit=$1 part=$2 file=$4
export CARGO_TARGET_DIR=$3

if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
  echo "The history lacks $commit, so the test of an upgrade of the $part will be skipped." >&2
  exit 0
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive "$commit" | tar -x -C "$work"

if [ "$part" = filter ]; then
  (cd "$work" && cargo build --locked --quiet --target wasm32-unknown-unknown -p sailcheck-filter)
  install -D -m 644 "$CARGO_TARGET_DIR/wasm32-unknown-unknown/debug/sailcheck_filter.wasm" "$file"
else
  # Under another name it can share today's compiled dependencies, and does not overwrite today's command.
  printf '\n[[bin]]\nname = "sailcheck-previous"\npath = "src/main.rs"\n' >>"$work/cli/Cargo.toml"
  (cd "$work" && cargo build --locked --quiet -p sailcheck --bin sailcheck-previous)
  install -D "$CARGO_TARGET_DIR/debug/sailcheck-previous" "$file"
fi
