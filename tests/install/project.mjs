// A user's project outside the checkout, and the programs that run in it.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { root, scratch } from "../support/environment.mjs";
import { installed } from "../support/package.mjs";

/** A program from tests/package.json. */
export const tool = (name) => join(root, "tests/node_modules/.bin", name);

/** No telemetry, update check or colour, and no cache in the user's home. */
export const quiet = {
  ...process.env,
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
  DENO_DIR: scratch(),
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NO_COLOR: "1",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
};

/** Runs a program to its end and gives its output. A failure shows all that it wrote. */
export async function run(cwd, [program, ...parameters], env = {}) {
  const options = { cwd, env: { ...quiet, ...env }, maxBuffer: 1 << 26, timeout: 25 * 60_000 };
  try {
    return (await promisify(execFile)(program, parameters, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** The project that has the package installed, with these packages of the checkout beside it. */
export function projectWith(...names) {
  for (const name of names) {
    const link = join(installed(), "node_modules", name);
    const source = ["tests/node_modules", "node_modules"].map((folder) => join(root, folder, name)).find(existsSync);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(source, link);
  }
  return installed();
}
