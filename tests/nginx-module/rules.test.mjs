// What rules answer through the module, by the word of `serve` and by the worker's own.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { assistant, browser, CACHING_HEADERS, search, startApplication } from "../proxies/news.mjs";
import { startServe } from "../proxies/servers.mjs";
import { scratch } from "../support/environment.mjs";
import { newsWith, skipWithoutModule, startNginx } from "./nginx.mjs";

const site = newsWith(({ rules }) => {
  const rule = (name, fields) => ({
    name,
    categories: ["ai-user"],
    paths: [`/${name}/*`],
    action: "reject",
    ...fields,
  });
  rules.push(
    rule("pay", {
      status: 402,
      message: "<p>Pay 5 €</p>",
      headers: { "Content-Type": "text/html", Link: "</licence>" },
    }),
    rule("move", { hosts: ["example.com"], redirect: "https://agents.example.com{path}" }),
    rule("host", { hosts: ["git.example.com"], status: 503 }),
    ...["once", "outage"].map((name) => rule(name, { action: "limit", rate: "3/hour" })),
  );
});

describe("rules", { skip: skipWithoutModule() }, () => {
  const log = join(scratch(), "decisions.log");
  let application, serve, nginx, configuration;
  before(async () => {
    [application, serve] = await Promise.all([startApplication(), startServe(site, { flags: ["--log", log] })]);
    configuration = `sailcheck 127.0.0.1:${serve.port};
      server {
        LISTEN charset utf-8; expires 1d; error_page 302 402 429 503 /error;
        set $early $sailcheck_rule;
        location / { try_files $uri @application; }
        location /off { sailcheck off; }
        location @application { proxy_pass http://127.0.0.1:${application.port}; }
      }`;
    nginx = await startNginx(configuration);
    await nginx.logged("took a bundle");
  });
  after(() => Promise.all([nginx?.stop(), serve?.stop(), application?.stop()]));

  const ask = (path, more) => nginx.ask({ ...assistant, path, ...more });

  async function statuses(path, count) {
    const found = [];
    while (found.length < count) found.push((await ask(path)).status);
    return found;
  }

  async function assertResponses() {
    const paid = await ask("/pay/1");
    assert.deepEqual(
      [paid.status, paid.headers["content-type"], paid.headers.link, paid.body],
      [402, "text/html", "</licence>", "<p>Pay 5 €</p>\n"],
    );
    const { status, headers } = await ask("/move/a%20b?c=d");
    assert.deepEqual(
      [status, headers.location, headers["cache-control"], headers.expires],
      [302, "https://agents.example.com/move/a%20b?c=d", "no-store", undefined],
    );
    const granted = await nginx.ask({ ...search, path: "/articles/cached" });
    assert.deepEqual(
      CACHING_HEADERS.filter((name) => name in granted.headers),
      [],
    );

    assert.equal((await ask("/host/1", { host: "GIT.example.com.:8443" })).status, 503);
    assert.equal((await ask("http://git.example.com/host/1", { host: "example.com" })).status, 503);
    assert.equal((await ask("/host/1", { headers: [["X-Forwarded-Host", "git.example.com"]] })).status, 200);
  }

  test("each has its own status, headers and body", assertResponses);

  test("a claim is in the decision log as the client sent it", async () => {
    await nginx.ask({ ...browser, path: "/pay/logged" });
    await ask("/pay/logged?secret=1", { method: "POST", host: "www.example.com" });
    const lines = await until("the line", () => readFileSync(log, "utf8").match(/.*\/pay\/logged.*\n/g));
    const fields = ({ ip, host, method, path, userAgent, status }) => [ip, host, method, path, userAgent, status];
    const expected = [assistant.peer, "www.example.com", "POST", "/pay/logged", assistant.userAgent, 402];
    assert.deepEqual(
      lines.map((line) => fields(JSON.parse(line))),
      [expected],
    );
  });

  test("a limit counts each request once, and its counter is shared with another nginx", async (t) => {
    assert.deepEqual(await statuses("/once/1", 4), [200, 200, 200, 429]);
    const other = await startNginx(configuration);
    t.after(other.stop);
    await other.logged("took a bundle");
    // A new worker that misses the answer of a busy `serve` lets the request pass, but only for one burst.
    const responses = [];
    for (const _ of [1, 2, 3]) responses.push(await other.ask({ ...assistant, path: "/once/1" }));
    const wait = Number(responses.find(({ status }) => status === 429)?.headers["retry-after"]);
    assert.ok(wait > 1000 && wait <= 1200, `Retry-After: ${wait}`);
  });

  test("without serve they answer alike, and a limit goes on where it was", async () => {
    assert.deepEqual(await statuses("/outage/1", 2), [200, 200]);
    await serve.stop();
    assert.deepEqual(await statuses("/outage/1", 2), [200, 429]);
    await assertResponses();
  });
});
