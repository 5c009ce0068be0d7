// What `make demo` prints.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, scratch, shared, skipWithoutShared } from "../support/environment.mjs";

const demo = (...args) => spawnSync(process.execPath, ["tools/demo/main.ts", ...args], { cwd: root, encoding: "utf8" });

const answers = ({ stdout }) => stdout.match(/(?<=^ {2})\d{3} [\w-]+/gm);

test("the example document gives each kind of answer", () => {
  const run = demo();
  assert.deepEqual([run.status, run.stderr], [0, ""]);
  assert.deepEqual(answers(run), ["200 confirmed", "403 refuted", "200 confirmed", "200 unconfirmed", "200 no-claim"]);
});

test("the published document, with its origin as someone would type it", { skip: skipWithoutShared() }, () => {
  const run = demo(shared("data/sail/claude.com.toml"), "Claude.com");
  assert.deepEqual(answers(run), ["200 confirmed", "403 refuted", "200 no-claim"]);
});

test("bad input is named", () => {
  const file = join(scratch(), "sail.toml");
  writeFileSync(file, "\nschema = ");
  for (const [args, status, message] of [
    [[file, "example.com"], 1, /sail\.toml:2:\d+: error/],
    [["examples/sail.toml", "http://example.com"], 2, /ORIGIN.*https/],
    [[file], 2, /Give both/],
  ]) {
    const run = demo(...args);
    assert.equal(run.status, status);
    assert.match(run.stderr, message);
  }
});
