// The files of examples/monitoring and examples/serve, by the programs that read them.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { command, program, root, scratch, skipUnless } from "../support/environment.mjs";
import { impostor, news, search, trainer } from "./news.mjs";
import { send, startServe } from "./servers.mjs";

const read = (name) => readFileSync(join(root, name), "utf8");

function run(file, args, input) {
  const { status, stdout, stderr } = spawnSync(file, args, { input, encoding: "utf8", cwd: root });
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

const skip = skipUnless(program("promtool"), "promtool");

test("each alert fires when it should, and not before", { skip }, () => {
  run("promtool", ["test", "rules", "tests/proxies/alerts.test.yml"]);
  for (const [, alert] of read("examples/monitoring/alerts.yml").matchAll(/alert: (\w+)/g)) {
    assert.ok(read("tests/proxies/alerts.test.yml").includes(`"${alert}"`), `${alert} has no test`);
  }
});

test("each query of the dashboard has data, and the alerts name only metrics that exist", { skip }, async (t) => {
  const serve = await startServe(news);
  t.after(serve.stop);
  for (const { peer, userAgent } of [search, trainer, impostor]) {
    await send(serve.port, { path: "/verify", userAgent, headers: [["x-forwarded-for", peer]] });
  }
  const metrics = (await serve.get("/metrics")).body;
  run("promtool", ["check", "metrics"], metrics);

  const ours = metrics.match(/^sailcheck_\S+/gm);
  const sources = readdirSync(join(root, "proxy-wasm-filter/src"), { recursive: true }).filter((file) =>
    /\.rs$/.test(file),
  );
  const filter = sources.map((file) => read(`proxy-wasm-filter/src/${file}`)).join("");
  const files = read("examples/monitoring/alerts.yml") + read("examples/monitoring/dashboard.json");
  const named = new Set(files.match(/sailcheck_\w+[a-z](?![\w(])/g));
  const filters = [...named].filter((name) => !metrics.includes(`# TYPE ${name} `));
  for (const name of filters) assert.match(filter, RegExp(`"${name.replace("sailcheck_", "")}\\b`), name);

  const queries = JSON.parse(read("examples/monitoring/dashboard.json")).panels.flatMap(({ targets }) => targets);
  const unit = {
    input_series: [...ours, ...filters].map((series) => ({ series, values: "1+1x10" })),
    promql_expr_test: queries.map(({ expr }) => ({
      expr: `count(${expr.replaceAll("$__rate_interval", "5m").replaceAll("$service", ".*")}) > bool 0`,
      eval_time: "10m",
      exp_samples: [{ labels: "{}", value: 1 }],
    })),
  };
  const file = join(scratch(), "dashboard.test.yml");
  writeFileSync(file, JSON.stringify({ tests: [{ interval: "1m", ...unit }] }));
  run("promtool", ["test", "rules", file]);
});

test("the news publisher's configuration is sound, and has twenty lines", () => {
  const config = "examples/serve/sailcheck.toml";
  assert.match(
    run(command, ["compile", "--config", config, "--out", "/dev/null"]),
    /^(Rule .*\n){3}The mode is .*\n.* is valid: .*\n$/,
  );
  assert.ok(read(config).trimEnd().split("\n").length <= 20);
});

test("in Compose, no service that does work holds the others' network", () => {
  const { network, ...others } = parse(read("examples/serve/compose.yaml")).services;
  assert.match(network.image, /\/pause:/);
  assert.deepEqual(new Set(Object.values(others).map((service) => service.network_mode)), new Set(["service:network"]));
});

test("systemd has no complaint of the unit", { skip: skipUnless(program("systemd-analyze"), "systemd") }, () => {
  const unit = join(scratch(), "sailcheck.service");
  writeFileSync(unit, read("examples/serve/sailcheck.service").replace("/usr/local/bin/sailcheck", command));
  assert.doesNotMatch(run("systemd-analyze", ["verify", unit]), /sailcheck/);
});
