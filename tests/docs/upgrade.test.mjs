// The changelog's steps of an upgrade, on a site that the last release's own command has set up.
// tests/envoy/upgrade.test.mjs takes the same steps with the filter, and tests/refresher with KV.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { command, root, scratch, shared } from "../support/environment.mjs";
import { importInstalled } from "../support/package.mjs";
import { previousCommand, skipWithoutPrevious } from "../support/previous.mjs";
import { skipWithoutStandIn, withStandIn } from "./isolation.mjs";
import { replaceLine } from "./manual.mjs";

const skip = skipWithoutStandIn() || skipWithoutPrevious(previousCommand);

const [, steps] = readFileSync(join(root, "CHANGELOG.md"), "utf8").match(/^### Upgrade from (.*?)^### /ms);
const trialCommands = steps.match(/```sh\n(.*?)```/s)[1];
const compileCommand = steps.match(/`(sailcheck compile .*?)`/)[1];

/** The rules of the last release's README. */
const RULES = `
[[rules]]
name = "no-training"
categories = ["ai-training"]
action = "reject"

[[rules]]
name = "full-text"
categories = ["search"]
paths = ["/articles/*"]
action = "grant"
`;

/** Each with its outcome, action and rule, which no step may change. */
const REQUESTS = [
  ["66.249.66.1", "Googlebot/2.1", "confirmed allow full-text"],
  ["9.9.9.9", "GPTBot/1.2", "unconfirmed reject no-training"],
  ["9.9.9.9", "Claude-Agent/1.0", "refuted reject null"],
  ["9.9.9.9", "Mozilla/5.0 Firefox/140.0", "no-claim allow null"],
  ["9.9.9.9", "curl/8.5.0", "no-claim allow null"],
];
const EXPECTED = REQUESTS.map(([, , expected]) => expected);
const PATH = "/articles/1";

const summary = ({ outcome, action, rule }) => `${outcome} ${action} ${rule}`;

test("a site of the last release follows the changelog", { skip }, async (t) => {
  const folder = scratch();
  const read = (name) => readFileSync(join(folder, name));
  const env = { ...process.env, PATH: [dirname(command), process.env.PATH].join(delimiter) };
  const run = ([program, ...words]) => spawnSync(program, words, { cwd: folder, env, encoding: "utf8" });
  const online = (script) => run(withStandIn(script));
  const check = (program, ...words) => run([program, "check", "--batch", "requests", "--no-dns", ...words]);
  const verdictsOf = (...words) =>
    check(...words)
      .stdout.trim()
      .split("\n")
      .map((line) => summary(JSON.parse(line)));

  const requests = REQUESTS.map(([ip, userAgent]) => JSON.stringify({ ip, userAgent, path: PATH }));
  writeFileSync(join(folder, "requests"), requests.join("\n"));
  copyFileSync(shared("data/logs/apache-combined.log"), join(folder, "access.log"));
  assert.equal(run([previousCommand, "init"]).status, 0);
  appendFileSync(join(folder, "sailcheck.toml"), RULES);
  replaceLine(folder, 'mode = "enforce"');
  online(`"${previousCommand}" sync`);
  assert.deepEqual(verdictsOf(previousCommand), EXPECTED);
  const stored = () => ["sailcheck.db", "sailcheck.bundle", "sailcheck.toml"].map(read);
  const before = stored();

  await t.test("1. the trial changes nothing that is stored, and shows whom a grant leaves out", () => {
    const trial = online(trialCommands);
    assert.equal(trial.status, 0, trial.stderr);
    assert.match(trial.stdout, /Googlebot .*\b294\b/);
    const compiled = run(["sh", "-c", compileCommand]);
    assert.equal(compiled.status, 0, compiled.stderr);
    assert.match(compiled.stderr, /full-text.*Google-InspectionTool/);
    assert.deepEqual(stored(), before);
    assert.deepEqual(verdictsOf(command, "--bundle", "trial.bundle"), EXPECTED);
  });

  await t.test("2. a new front end reads the old bundle, and an old one refuses the new", async () => {
    const { Verifier } = await importInstalled("sailcheck");
    const verifier = Verifier.fromBundle(read("sailcheck.bundle"));
    const verdicts = REQUESTS.map(([ip, userAgent]) => summary(verifier.verify(ip, userAgent, { path: PATH })));
    assert.deepEqual(verdicts, EXPECTED);
    assert.match(check(previousCommand, "--bundle", "trial.bundle").stderr, /format version 3/);
  });

  await t.test("3. the new command takes the copies from the old state file, without a network", () => {
    run(["unshare", "--map-root-user", "--net", command, "sync", "--out", "new.bundle"]);
    assert.deepEqual(verdictsOf(command, "--bundle", "new.bundle"), EXPECTED);
  });

  await t.test("going back works until a new key is used", () => {
    assert.equal(run([previousCommand, "compile", "--out", "back.bundle"]).status, 0);
    assert.deepEqual(verdictsOf(previousCommand, "--bundle", "back.bundle"), EXPECTED);
  });

  await t.test("5. only the new command takes the new keys", () => {
    const limit = '[[rules]]\nname = "scripts"\ncategories = ["tool"]\naction = "limit"\nrate = "60/minute"\n';
    appendFileSync(join(folder, "sailcheck.toml"), limit);
    assert.equal(run([previousCommand, "compile"]).status, 1);
    assert.equal(run([command, "compile"]).status, 0);
    assert.deepEqual(verdictsOf(command), [...EXPECTED.slice(0, -1), "unconfirmed allow scripts"]);
  });
});
