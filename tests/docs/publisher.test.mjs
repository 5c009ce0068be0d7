// The workflow of examples/publisher, run step by step in repositories laid out as GitHub checks them out.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { command, root, scratch } from "../support/environment.mjs";

const example = (name) => readFileSync(join(root, "examples/publisher", name), "utf8");
const { jobs } = parse(example(".github/workflows/sail.yml"));

const DAY = 86_400_000;
const inDays = (days) => new Date(Date.now() + days * DAY).toISOString().replace(/\.\d+/, "");
const timed = (text, key, days) => text.replace(new RegExp(`^${key} = .*`, "m"), `${key} = ${inDays(days)}`);
const own = example("sail.toml").replace("192.0.2.", "11.0.2.").replace("198.51.100.", "11.0.100.");
const first = timed(timed(own, "modified", -9), "expires", 3);
const changed = (from, to) => timed(first, "modified", -1).replace(from, to);

const env = {
  PATH: [dirname(command), process.env.PATH].join(delimiter),
  GIT_CONFIG_NOSYSTEM: "1",
  HOME: scratch(),
  RUNNER_TEMP: scratch(),
};
const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
const git = (cwd, ...words) => execFileSync("git", [...identity, ...words], { cwd, env, stdio: "pipe" }).toString();

function commit(repository, document) {
  if (document) writeFileSync(join(repository, "sail.toml"), document);
  git(repository, "add", "--all");
  git(repository, "commit", "--allow-empty", "--message", "Change");
}

function repositoryWith(document) {
  const repository = scratch();
  git(repository, "init", "--initial-branch", "main");
  git(repository, "config", "receive.denyCurrentBranch", "updateInstead");
  commit(repository, document);
  return repository;
}

/** Gives the name of the step that failed, if any, and all that was printed. The command is built already. */
function run(job, repository, { labels = [], origin = "" } = {}) {
  const [checkout, install, ...steps] = jobs[job].steps;
  assert.match(install.run, /^cargo install/);
  const cwd = scratch();
  git(cwd, "clone", "--depth", String(checkout.with?.["fetch-depth"] ?? 1), `file://${repository}`, ".");
  let printed = "";
  for (const step of steps) {
    const [, label, given, otherwise] = step.env?.ALLOW.match(/'(.*)'\) && '(.*)' \|\| '(.*)'/) ?? [];
    const variables = { ...env, SAIL_ORIGIN: origin, ALLOW: labels.includes(label) ? given : otherwise };
    const { status, stdout, stderr } = spawnSync("bash", ["-ec", step.run], { cwd, env: variables, encoding: "utf8" });
    printed += stdout + stderr;
    if (status !== 0) return { failed: step.name, printed };
  }
  return { printed };
}

function pullRequest(old, proposed, options, meanwhile = () => {}) {
  const repository = repositoryWith(old);
  git(repository, "switch", "--create", "proposal");
  commit(repository, proposed);
  git(repository, "switch", "main");
  meanwhile(repository);
  git(repository, "merge", "--no-ff", "--no-edit", "proposal");
  return run("check", repository, options);
}

test("the pull request that adds the document passes, as does one that mends it", () => {
  for (const old of [undefined, "schema = 1"]) {
    const { failed, printed } = pullRequest(old, first);
    assert.equal(failed, undefined, printed);
    assert.match(printed, /taken to be the first/);
  }
});

test("new addresses pass with their time, though the document was renewed meanwhile", () => {
  const renew = (repository) => run("renew", repository, { origin: join(repository, "sail.toml") });
  const { failed, printed } = pullRequest(first, changed('24",\n]', '24",\n  "12.0.0.0/24",\n]'), {}, renew);
  assert.equal(failed, undefined, printed);
  assert.match(printed, /^::warning file=sail.toml,.*title=refuted-by-old::/m);
  assert.ok(Date.parse(printed.match(/safe to use from (\S+Z)/)[1]) > Date.now() + 13 * DAY);
});

test("dropped addresses are annotated, and pass only with the label", () => {
  const dropped = changed('  "11.0.100.0/24",\n', "");
  const { failed, printed } = pullRequest(first, dropped);
  assert.match(failed, /^Refuse/);
  assert.match(printed, /^::warning file=sail.toml,.*title=refuted-by-new::.*11.0.100.0\/24/m);
  assert.equal(pullRequest(first, dropped, { labels: ["traffic-moved"] }).failed, undefined);
});

test("a slip fails", () => {
  assert.equal(pullRequest(first, changed("11.0.2.0/24", "11.0.2.7/8")).failed, "Lint");
  assert.match(pullRequest(first, first.replace('"11.0.2.0/24"', '"11.0.2.0/23"')).printed, /modified-not-advanced/);
});

test("the schedule pushes a new expiry alone, and fails where the origin does not follow", () => {
  const repository = repositoryWith(first);
  const served = join(repository, "sail.toml");
  const { failed, printed } = run("renew", repository, { origin: served });
  assert.equal(failed, undefined, printed);
  assert.equal(git(repository, "diff", "--numstat", "HEAD^"), "1\t1\tsail.toml\n");
  const expires = Date.parse(readFileSync(served, "utf8").match(/^expires = (.*)/m)[1]);
  assert.equal(Math.round((expires - Date.now()) / DAY), 14);

  const stale = join(repositoryWith(first), "sail.toml");
  assert.match(run("renew", repositoryWith(first), { origin: stale }).failed, /do not reach the origin/);
});
