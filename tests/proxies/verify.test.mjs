// The conformance suites through `/verify`, and the rest of what `serve` answers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once, setMaxListeners } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { answered, assertDenialsFail, denied, stalled, startResolver } from "../conformance/dns/cases.mjs";
import { signed } from "../conformance/signatures/cases.mjs";
import { assertResponse, headerOf, suites } from "../conformance/table.mjs";
import { command, scratch } from "../support/environment.mjs";
import { assistant, browser, impostor, news, search, trainer } from "./news.mjs";
import { send, sendBytes, startServe } from "./servers.mjs";

function verify(serve, { ip, peer = ip, userAgent, method = "GET", host = "example.com", path = "/", ...rest }) {
  const forwarded = { for: peer, method, proto: "https", host, uri: path };
  const headers = Object.entries(forwarded).map(([name, value]) => [`x-forwarded-${name}`, value]);
  const fields = { host: "sailcheck", userAgent, headers: [...(rest.headers ?? []), ...headers] };
  return send(serve.port, { path: `/verify${rest.query ?? ""}`, ...fields });
}

async function assertCase(serve, row) {
  const { status, headers, body } = await verify(serve, row);
  const expected = [row.name, row.verdict.status ?? 200, row.header];
  assertResponse({ headers, body }, row);
  assert.deepEqual([row.name, status, headers["sailcheck-verdict"]], expected);
}

async function serving(t, site, options) {
  const serve = await startServe(site, options);
  t.after(serve.stop);
  return serve;
}

for (const suite of [...suites, signed]) {
  test(`/verify: ${suite.name}`, { skip: suite.skip }, async (t) => {
    const serve = await serving(t, suite);
    for (const row of suite.cases) await assertCase(serve, row);
    assert.match((await serve.get("/metrics")).body, /^sailcheck_fetches_total 0$/m);
  });
}

test("/verify and /dns: reverse DNS", { skip: answered.skip }, async (t) => {
  const dns = await startResolver();
  t.after(dns.stop);
  const flags = ["--resolver", dns.address];
  const serve = await serving(t, answered, { flags });
  const assertSuite = async (server, suite) => {
    for (const row of suite.cases) {
      await assertCase(server, row);
      const queries = [...new Set(dns.takeQueries())];
      if (row.queries) assert.deepEqual(queries, row.queries, row.name);
    }
  };
  await assertSuite(serve, answered);
  const metrics = (await serve.get("/metrics")).body;
  for (const result of ["passes", "denies", "fails"]) {
    assert.match(metrics, RegExp(`^sailcheck_dns_results_total{result="${result}"} [1-9]`, "m"));
  }

  // Both paths share one cache, and /dns asks nothing about a private address.
  const confirmed = answered.cases.find(({ verdict }) => verdict.evidence === "dns");
  await assertCase(serve, confirmed);
  const hostsOf = async (address) => (await serve.get(`/dns?address=${address}`)).body;
  assert.ok((await hostsOf(confirmed.ip)).includes(confirmed.queries.at(-1)));
  assert.notEqual(await hostsOf("10.0.0.1"), await hostsOf(confirmed.ip));
  assert.equal((await serve.get("/dns?address=example.com")).status, 400);

  const deaf = await serving(t, answered, { flags: [...flags, "--no-dns"] });
  assert.match((await verify(deaf, confirmed)).headers["sailcheck-verdict"], /^(indeterminate|unconfirmed);/);
  assert.deepEqual(dns.takeQueries(), []);

  await assertSuite(await serving(t, stalled, { flags }), stalled);

  const inCluster = await serving(t, denied, { flags });
  await assertDenialsFail(dns, (row) => assertCase(inCluster, row));
});

test("a rule needs no copy", async (t) => {
  const serve = await serving(t, {
    writeSite(folder) {
      writeFileSync(
        join(folder, "site.toml"),
        `policy.mode = "enforce"
         publishers = [{ origin = "example.com", services = ["SearchBot"] }]
         rules = [{ name = "none", services = ["SearchBot"], action = "reject" }]`,
      );
      return join(folder, "site.toml");
    },
  });
  const { status, headers } = await verify(serve, search);
  assert.equal(status, 403);
  assert.match(headers["sailcheck-verdict"], /^indeterminate;.*rule="none"/);
});

test("whatever bytes a request has, /verify judges it as `check` does", async (t) => {
  const serve = await serving(t, news);
  const bundle = join(scratch(), "sailcheck.bundle");
  writeFileSync(bundle, Buffer.from(await (await fetch(`http://127.0.0.1:${serve.port}/bundle`)).arrayBuffer()));
  const odd = [...Array(128).keys()].map((byte) => String.fromCharCode(byte)).filter((char) => !/[\w\r\n]/.test(char));
  const requests = [...odd, "\u00e9", "%01", "%20"].flatMap((char) => [
    { ...trainer, userAgent: `${trainer.userAgent}${char}`, path: "/" },
    { ...trainer, userAgent: `a${char}TrainerBot`, path: "/" },
    { ...trainer, userAgent: `a@b${char}TrainerBot`, path: "/" },
    { ...trainer, userAgent: `a${char}like TrainerBot`, path: "/" },
    ...(char === " " ? [] : [`/api${char}/`, `/api/${char}?${char}a`].map((path) => ({ ...assistant, path }))),
  ]);
  const input = requests.map(({ peer: ip, userAgent, path }) => JSON.stringify({ ip, userAgent, path })).join("\n");
  const checked = execFileSync(command, ["check", "--bundle", bundle, "--batch", "-"], { input, encoding: "utf8" });
  const expected = checked
    .trimEnd()
    .split("\n")
    .map((line) => headerOf(JSON.parse(line)));
  assert.ok(expected.length === requests.length && new Set(expected).size >= 4);
  for (const [index, { peer, userAgent, path }] of requests.entries()) {
    const fields = `User-Agent: ${userAgent}\r\nX-Forwarded-For: ${peer}\r\nConnection: close\r\n\r\n`;
    for (const start of [`GET /verify HTTP/1.1\r\nX-Forwarded-Uri: ${path}`, `GET /verify${path} HTTP/1.1`]) {
      const answer = await sendBytes(serve.port, `${start}\r\n${fields}`);
      assert.equal(answer.match(/^sailcheck-verdict: (.*)/m)?.[1], expected[index], JSON.stringify(start + fields));
    }
  }
});

test("a body is never taken for a request, whatever it holds", async (t) => {
  const serve = await serving(t, news);
  const next = `GET /verify HTTP/1.1\r\nUser-Agent: \x01 TrainerBot\r\nConnection: close\r\n\r\n`;
  const statuses = async (bytes) => (await sendBytes(serve.port, bytes)).match(/(?<=HTTP\/1.1 )\d+/g);
  const body = `${"%".repeat(9)}GET /healthz HTTP/1.1\r\n\r\n`;
  const sized = `POST /verify HTTP/1.1\r\nContent-Length: ${body.length}\r\n\r\n${body}`;
  assert.deepEqual(await statuses(sized + next), ["200", "403"]);
  const chunked = "POST /verify HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n%\r\n0\r\n\r\n";
  assert.match(await sendBytes(serve.port, chunked), /^HTTP\/1.1 200.*^connection: close/ms);
});

test("connections wait in the backlog while serve is busy", async (t) => {
  const serve = await serving(t, news);
  await serve.hang();
  const sockets = Array.from({ length: 1000 }, () => connect(serve.port, "127.0.0.1"));
  t.after(() => sockets.map((socket) => socket.destroy()));
  const signal = AbortSignal.timeout(60_000);
  setMaxListeners(0, signal);
  await Promise.all(sockets.map((socket) => once(socket, "connect", { signal })));
  serve.child.kill("SIGCONT");
  const answers = sockets.map((socket) => text(socket.end("GET /verify HTTP/1.0\r\nUser-Agent: TrainerBot\r\n\r\n")));
  for (const answer of await Promise.all(answers)) assert.match(answer, /^HTTP\/1.0 403/);
});

test("a head of 1 MiB is judged, and unfinished heads take bounded memory", async (t) => {
  const serve = await serving(t, news);
  const large = { ...trainer, headers: [["cookie", "%".repeat(2 ** 20)]] };
  assert.equal((await verify(serve, large)).status, 403);

  const head = Buffer.from(`GET /verify HTTP/1.1\r\nCookie: ${"a".repeat(260_000)}`);
  const answers = [];
  const sockets = Array.from({ length: 1000 }, () => connect(serve.port, "127.0.0.1").on("error", () => {}));
  for (const socket of sockets) socket.on("data", (answer) => answers.push(`${answer}`)).write(head);
  await until("most heads to be refused", () => sockets.filter((socket) => socket.closed).length > 900);
  assert.ok(answers.length > 0 && answers.every((answer) => answer.startsWith("HTTP/1.1 431 ")));
  assert.equal((await verify(serve, trainer)).status, 403);
  const peak = readFileSync(`/proc/${serve.child.pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1];
  assert.ok(peak < 128 * 1024, `${peak} KiB`);

  for (const socket of sockets) socket.destroy();
  await until("the memory to be free again", async () => (await verify(serve, large).catch(() => {}))?.status === 403);
});

test("/verify/PATH takes the method, the host and the path from the request, and no option from its query", async (t) => {
  const serve = await serving(t, news);
  const ask = async (who, path, ...headers) => {
    const fields = { userAgent: who.userAgent, headers: [["x-forwarded-for", who.peer], ...headers] };
    const answer = await send(serve.port, { method: "PUT", path, ...fields });
    return `${answer.status} ${answer.headers["sailcheck-verdict"]}`;
  };
  const behind = { ...search, peer: `${search.peer}, ${impostor.peer}` };
  assert.match(await ask(assistant, "/verify/api/x", ["x-forwarded-uri", "/"]), /^403 .*no-agents/);
  assert.match(await ask(search, "/verify/articles/1?a"), /^200 .*full-text/);
  assert.match(await ask(behind, "/verify/?hops=1"), /^403 refuted/);
  assert.match(await ask(behind, "/verify/;hops=1/"), /^403 refuted/);
  assert.match(await ask(behind, "/verify;hops=1/articles/1"), /^200 .*full-text/);
  assert.match(await ask(behind, "/verify;hops=x/"), /^400 /);
  assert.match(await ask(behind, "/verifying/"), /^405 /);
});

test("the client is counted from the right, by the proxy's hops and never by the client's", async (t) => {
  const serve = await serving(t, news);
  const [good, bad] = [search.peer, impostor.peer];
  for (const [expected, peer, rest] of [
    ["refuted", `${good}, ${bad}`],
    ["refuted", bad, { headers: [["x-forwarded-for", good]] }],
    ["confirmed", `${bad},${good}:4711`],
    ["confirmed", `${bad}, ${good}, 10.0.0.1`, { query: "?hops=1" }],
    ["confirmed", "10.0.0.1", { query: "?hops=1", headers: [["x-forwarded-for", good]] }],
    ["no-address", good, { query: "?hops=1" }],
    ["no-address", good, { query: `?hops=${2 ** 32 - 1}` }],
    ["no-address", `${good},`],
    ["no-address", `${good}, ${bad}`, { query: "?hops=1", path: "/?hops=1" }],
    ["no-address", `${good}, ${bad}`, { query: "?hops=x", path: "/?hops=x" }],
    ["refuted", `${good}, ${bad}`, { query: "?page=2", path: "/?page=2" }],
  ]) {
    const { headers } = await verify(serve, { ...search, peer, ...rest });
    assert.match(headers["sailcheck-verdict"], RegExp(`^${expected}|"${expected}"`), JSON.stringify([peer, rest]));
  }
  assert.equal(serve.log().match(/cannot check a claim/g).length, 1);
  assert.equal((await verify(serve, { ...search, query: "?hops=-1" })).status, 400);
});

test("any method is judged, with as many headers as a proxy admits", async (t) => {
  const serve = await serving(t, news);
  const headers = Array.from({ length: 1000 }, (_, number) => [`x-${number}`, "x"]);
  for (const method of ["HEAD", "POST", "PROPFIND"]) {
    assert.equal(
      (await send(serve.port, { method, path: "/verify", headers, userAgent: trainer.userAgent })).status,
      403,
    );
  }
});

test("requests are counted by outcome, service, category and rule", async (t) => {
  const serve = await serving(t, news);
  const article = { ...search, path: "/articles/1" };
  for (const request of [browser, browser, article, impostor, trainer, assistant]) await verify(serve, request);
  assert.deepEqual((await serve.get("/metrics")).body.match(/^sailcheck_re(quests|jections)_total.*/gm), [
    'sailcheck_requests_total{outcome="confirmed",service="Assistant-User",category="ai-user",rule=""} 1',
    'sailcheck_requests_total{outcome="confirmed",service="SearchBot",category="search",rule="full-text"} 1',
    'sailcheck_requests_total{outcome="confirmed",service="TrainerBot",category="ai-training",rule="no-training"} 1',
    'sailcheck_requests_total{outcome="no-claim",service="",category="",rule=""} 2',
    'sailcheck_requests_total{outcome="refuted",service="SearchBot",category="search",rule=""} 1',
    'sailcheck_rejections_total{outcome="confirmed",service="TrainerBot",category="ai-training",rule="no-training"} 1',
    'sailcheck_rejections_total{outcome="refuted",service="SearchBot",category="search",rule=""} 1',
  ]);
});
