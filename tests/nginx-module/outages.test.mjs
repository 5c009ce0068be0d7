// The module while `serve` is down, slow, forgetful, or something else altogether.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { assistant, browser, impostor, news, search, startApplication, trainer } from "../proxies/news.mjs";
import { freePort, startServe } from "../proxies/servers.mjs";
import { NO_BUNDLE, newsWith, plainSite, skipWithoutModule, startNginx, verdictCount, verdictOf } from "./nginx.mjs";

const FORGED = [["Sailcheck-Verdict", "confirmed"]];

describe("outages", { skip: skipWithoutModule(), concurrency: 3 }, () => {
  let application;
  before(async () => {
    application = await startApplication();
  });
  after(() => application?.stop());

  /** One hook stops all of a test's servers, since a hook that fails keeps the later ones from running. */
  const servers = new Map();
  async function running(t, starting) {
    if (!servers.has(t)) {
      servers.set(t, []);
      t.after(() => Promise.all(servers.get(t).map((server) => server.stop())));
    }
    servers.get(t).push(await starting);
    return starting;
  }

  async function startBoth(t, site = news, options = {}) {
    const serve = await running(t, startServe(site));
    const nginx = await running(t, startNginx(plainSite(`127.0.0.1:${serve.port}`, application.port), options));
    await nginx.logged("took a bundle");
    return { serve, nginx };
  }

  async function assertRulesHold(nginx) {
    assert.equal(verdictOf(await nginx.ask({ ...browser, headers: FORGED })), "no-claim");
    assert.match((await nginx.ask(trainer)).body, /by its rule "no-training"/);
    assert.equal((await nginx.ask(impostor)).status, 403);
    const granted = await nginx.ask({ ...search, path: "/articles/cached" });
    assert.deepEqual([granted.status, granted.headers["cache-control"]], [200, "private, no-store"]);
  }

  test("nginx starts and reloads without serve, and finds it later by its name", async (t) => {
    const port = await freePort();
    const nginx = await running(t, startNginx(plainSite(`localhost:${port}`, application.port)));
    await nginx.logged("no bundle from serve");
    for (const who of [browser, trainer]) {
      assert.equal(verdictOf(await nginx.ask({ ...who, headers: FORGED })), NO_BUNDLE);
      await nginx.reload();
    }
    assert.match(nginx.log(), /\[error\].*serve at localhost:\d+: Connection refused.*no-bundle/);
    await running(t, startServe(news, { port }));
    await nginx.logged("took a bundle");
    await assertRulesHold(nginx);
  });

  test("the last bundle holds while serve is down, also through a reload", async (t) => {
    const { serve, nginx } = await startBoth(t);
    await serve.stop();
    await assertRulesHold(nginx);
    await nginx.logged("The last bundle's rules still apply");
    await assertRulesHold(nginx);
    await nginx.reload();
    await assertRulesHold(nginx);
    assert.doesNotMatch(nginx.log(), /(connect|recv|send)\(\)/, "each attempt is logged");

    const back = await running(t, startServe(news, { port: serve.port }));
    await nginx.logged("took a bundle", 2);
    await nginx.ask(trainer);
    await until("the claim in the metrics", () => verdictCount(back, "TrainerBot"));
  });

  test("the rules hold while serve hangs, and it gets the claims again when it wakes", async (t) => {
    const { serve, nginx } = await startBoth(t);
    serve.child.kill("SIGSTOP");
    await assertRulesHold(nginx);
    const statuses = await Promise.all(Array.from({ length: 100 }, async () => (await nginx.ask(trainer)).status));
    assert.deepEqual([...new Set(statuses)], [403]);
    await nginx.logged("it does not answer");
    await assertRulesHold(nginx);
    serve.child.kill("SIGCONT");
    await nginx.logged("is available again");
    await nginx.ask(assistant);
    await until("the claim in the metrics", () => verdictCount(serve, "Assistant-User"));
  });

  test("a change of the rules needs no reload", async (t) => {
    let file;
    const { serve, nginx } = await startBoth(
      t,
      newsWith((_, folder) => (file = join(folder, "sailcheck.toml"))),
    );
    writeFileSync(file, readFileSync(file, "utf8").replace("no-training", "keep-out"));
    await nginx.logged("took a bundle", 2);
    await serve.stop();
    assert.match((await nginx.ask(trainer)).body, /by its rule "keep-out"/);
  });

  test("a serve that has lost its copy of a list takes no verdict away", async (t) => {
    const document = `schema = "draft-kelley-webbotauth-sail-00"
      modified = 2026-01-01T00:00:00Z
      expires_after = 86400
      services = [{ name = "UnfetchedBot", exhaustive = true, ipv4_prefixes = ["11.0.4.0/24"] }]`;
    const complete = newsWith(({ publishers: [publisher] }, folder) => {
      writeFileSync(join(folder, "document"), document);
      Object.assign(publisher, { file: "document", received: "mtime" });
    });
    const { serve, nginx } = await startBoth(t, complete);
    await serve.stop();
    await running(t, startServe(news, { port: serve.port }));
    await nginx.logged("took a bundle", 2);
    assert.match(verdictOf(await nginx.ask({ peer: "11.0.4.9", userAgent: "UnfetchedBot/1" })), /^confirmed/);
    assert.match(verdictOf(await nginx.ask({ peer: "12.0.0.9", userAgent: "UnfetchedBot/1" })), /^refuted/);
  });

  test("claims are judged when nginx has no connection to spare for serve", async (t) => {
    // The listener, the channel to the master, the poll and the client.
    const { serve, nginx } = await startBoth(t, news, { connections: 4 });
    assert.equal((await nginx.ask(trainer)).status, 403);
    assert.equal(await verdictCount(serve, "TrainerBot"), 0);
  });

  for (const [answer, complaint] of [
    ["SSH-2.0-OpenSSH\r\n", "its answer is not HTTP"],
    ["HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n", "/bundle has status 404"],
    ["HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>", "its bundle cannot be used"],
    ["HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", "no Content-Length"],
    ["HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", "its answer is over"],
    ["HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\ncut short", "it closed the connection"],
  ]) {
    test(`another server on the port changes no rule: ${complaint}`, async (t) => {
      const { serve, nginx } = await startBoth(t);
      await serve.stop();
      const other = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.end(answer)));
      await once(other.listen(serve.port, "127.0.0.1"), "listening");
      t.after(() => other.close());
      await assertRulesHold(nginx);
      await nginx.logged(complaint);
      await assertRulesHold(nginx);
    });
  }
});
