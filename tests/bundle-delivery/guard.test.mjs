// `sailcheck serve` → a guard that polls it.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startServe } from "../proxies/servers.mjs";
import { document } from "../refresher/rig.mjs";
import { send, serve, until } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";

const { guard } = await importInstalled("sailcheck/node");

const site = (keys) => ({
  writeSite(folder) {
    writeFileSync(join(folder, "sail.toml"), document("192.0.2.0/24"));
    const publisher = `{ origin = "https://example.com", services = ["ExampleBot"], ${keys} }`;
    writeFileSync(join(folder, "sailcheck.toml"), `example = true\npublishers = [${publisher}]`);
    return join(folder, "sailcheck.toml");
  },
});

test("a guard keeps its copies when `serve` restarts without them, and takes its policy", async (t) => {
  const first = await startServe(site('file = "sail.toml", received = "mtime"'));
  t.after(first.stop);
  const check = guard({ bundle: `http://127.0.0.1:${first.port}/bundle`, address: () => "192.0.2.1" });
  let ahead = 0;
  const realNow = Date.now;
  const application = await serve((request, response) => {
    const clock = t.mock.method(Date, "now", () => realNow() + ahead);
    check(request, response, () => response.end(request.headers["sailcheck-verdict"]));
    clock.mock.restore();
  });
  t.after(application.stop);
  const verdict = async () => (await send(application.port, { userAgent: "ExampleBot", agent: false })).verdict;
  await until("the first bundle", async () => (await verdict()).startsWith("confirmed"));

  await first.stop();
  const second = await startServe(site('category = "restarted"'), { port: first.port });
  t.after(second.stop);
  assert.match((await second.get("/metrics")).body, /^sailcheck_source_expiry_seconds\S+ 0$/m);
  ahead = 60_000;
  await until("the new policy", async () => {
    const found = await verdict();
    assert.match(found, /^confirmed/);
    return found.includes('category="restarted"');
  });
});
