// The package's manifest and types, as the tools of its users read them.

import assert from "node:assert/strict";
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, scratch } from "../../support/environment.mjs";
import { installed, tarball } from "../../support/package.mjs";
import { projectWith, run, tool } from "../project.mjs";

test("it brings no other package, and carries its licences", () => {
  const visible = (folder) => readdirSync(join(installed(), folder)).filter((name) => !name.startsWith("."));
  assert.deepEqual(visible("node_modules"), ["sailcheck"]);
  const licences = visible("node_modules/sailcheck").filter((name) => name.startsWith("LICENSE"));
  assert.deepEqual(licences, ["LICENSE-APACHE", "LICENSE-MIT"]);
});

test("publint has no warning", async () => {
  assert.match(await run(scratch(), [tool("publint"), "run", tarball, "--strict", "--level", "warning"]), /All good/);
});

test("attw finds the types of every entry point", async () => {
  const report = await run(scratch(), [tool("attw"), tarball, "--profile", "esm-only", "--no-definitely-typed"]);
  assert.match(report, /sailcheck\/hono/);
});

test("a strict TypeScript project compiles against the middleware", async () => {
  const project = projectWith("hono", "@types/node");
  copyFileSync(join(import.meta.dirname, "usage.ts"), join(project, "usage.ts"));
  const options = ["--strict", "--noEmit", "--module", "nodenext", "--types", "node", "--skipLibCheck"];
  assert.equal(await run(project, [join(root, "node_modules/.bin/tsc"), ...options, "usage.ts"]), "");
});
