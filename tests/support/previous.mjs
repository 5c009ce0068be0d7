// The filter and the command of the last release, as `make` builds them from the history.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { root, skipUnless } from "./environment.mjs";

const RELEASE = "bb73121";

const built = (name) => resolve(root, process.env.CARGO_TARGET_DIR ?? "target", RELEASE, name);

export const previousFilter = built("filter.wasm");
export const previousCommand = built("sailcheck");

/** A shallow checkout lacks the commit, in CI too. */
export function skipWithoutPrevious(file) {
  const isInHistory = spawnSync("git", ["cat-file", "-e", `${RELEASE}^{commit}`], { cwd: root }).status === 0;
  return isInHistory ? skipUnless(existsSync(file), file) : `the history lacks commit ${RELEASE}`;
}
