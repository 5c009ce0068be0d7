// The README's commands and code, as they stand there.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { command, root, scratch, shared } from "../support/environment.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { skipWithoutStandIn, withStandIn } from "./isolation.mjs";

const readme = readFileSync(join(root, "README.md"), "utf8");
const blocks = (language) =>
  [...readme.matchAll(new RegExp(`^\`\`\`${language}\n([\\s\\S]*?)^\`\`\``, "gm"))].map(([, text]) => text);

const skip = skipWithoutStandIn();

test("three commands lead to a report, and its bundle guards a Worker", { skip }, async (t) => {
  const [install, ...commands] = blocks("sh")[0].trim().split("\n");
  assert.equal(commands.length, 2);
  const [compile, check, ...answer] = blocks("console")[0].split("\n");

  // The debug profile reuses what the other tests have built.
  const folder = scratch();
  execFileSync("sh", ["-c", `${install} --debug --offline --root "${folder}"`], { cwd: root, stdio: "pipe" });

  const log = shared("data/logs/apache-combined.log");
  const addRules = `cat >> sailcheck.toml <<'END'\n${blocks("toml")[0]}END`;
  const steps = [...commands, addRules, compile.slice(2), check.slice(2)];
  const script = steps.join("\n").replace("/var/log/nginx/access.log", log);
  const [program, ...words] = withStandIn(script);
  const env = { ...process.env, PATH: [join(folder, "bin"), process.env.PATH].join(delimiter) };
  const run = spawnSync(program, words, { cwd: folder, encoding: "utf8", env });
  assert.equal(run.status, 0, run.stderr);
  assert.match(run.stdout, /Googlebot .*\b294\b/);
  assert.ok(run.stdout.endsWith(answer.join("\n")), run.stdout);

  const outbound = (request) => new Response(request.headers.get("sailcheck-verdict"));
  const site = await startWorkers({ script: blocks("js")[0], outbound });
  t.after(() => site.stop());
  await site.kv.put("bundle", new Uint8Array(readFileSync(join(folder, "sailcheck.bundle"))));
  const headers = { "cf-connecting-ip": "66.249.66.1", "user-agent": "Googlebot/2.1" };
  const response = await site.fetch("/articles/1", { headers });
  assert.equal(`  Sailcheck-Verdict: ${await response.text()}`, answer.at(-2));
});

test("the make targets run, but for the one that is running this", () => {
  const targets = [...blocks("sh")[1].matchAll(/^make (\S+)/gm)].map(([, target]) => target);
  assert.deepEqual(targets, ["demo", "test", "build"]);
  const make = (...words) => execFileSync("make", words, { cwd: root, encoding: "utf8", stdio: "pipe" });
  assert.match(make("demo"), /200 confirmed[\s\S]*403 refuted/);
  const built = join(scratch(), "sailcheck");
  make("build", "COMMAND_BUILD=debug", `COMMAND=${built}`);
  assert.match(execFileSync(built, ["--version"], { encoding: "utf8" }), /^sailcheck \d/);
  for (const file of ["sailcheck.tgz", "sailcheck-filter.wasm", "explorer/index.html"]) {
    assert.ok(readFileSync(join(root, "dist", file)).length > 1000, file);
  }
});

test("the number of names is the catalogue's", () => {
  const { entries } = JSON.parse(execFileSync(command, ["catalogue", "--format", "json"]));
  assert.match(readme, new RegExp(`knows ${entries.length} names`));
});
