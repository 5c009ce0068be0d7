// The decision log of `serve --log`.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { command, scratch, skipUnless } from "../support/environment.mjs";
import { browser, news, search, trainer } from "./news.mjs";
import { daemon, send, sendBytes, startServe } from "./servers.mjs";

async function logging(t, file, ...flags) {
  const serve = await startServe(news, { flags: ["--log", file, ...flags] });
  t.after(serve.stop);
  const ask = ({ peer, userAgent }, path = "/verify/", ...headers) =>
    send(serve.port, { path, userAgent, headers: [["x-forwarded-for", peer], ...headers] });
  const dropped = async () => Number((await serve.get("/metrics")).body.match(/^\w+_dropped_lines_total (\d+)/m)[1]);
  return { ...serve, ask, dropped };
}

const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []);

test("each claim gets one flat line, without its query or cookies", async (t) => {
  const file = join(scratch(), "decisions.log");
  const serve = await logging(t, file);
  const forwarded = Object.entries({ method: "POST", host: "news.example.com", uri: "/articles/1?secret" });
  const headers = [["cookie", "secret"], ...forwarded.map(([name, value]) => [`x-forwarded-${name}`, value])];
  await serve.ask(browser);
  await serve.ask(search, "/verify", ...headers);
  await serve.ask(trainer, "/verify/a%20b?secret", ...headers);
  const odd = 'GET /verify HTTP/1.0\r\nUser-Agent: TrainerBot \x1b[2J\x7f\xc2\x9b\xff"\r\n\r\n';
  await sendBytes(serve.port, Buffer.from(odd, "latin1"));
  await serve.stop();

  const lines = linesOf(file);
  assert.doesNotMatch(lines.join(""), /secret|\p{Cc}/u);
  const [granted, rejected, unknown, ...others] = lines.map((line) => JSON.parse(line));
  assert.deepEqual(others, []);
  assert.deepEqual(
    lines,
    lines.map((line) => JSON.stringify(JSON.parse(line)).replace("\x7f\x9b", "\\u007f\\u009b")),
    "no key stands twice",
  );
  assert.match(granted.time, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  assert.ok(Math.abs(Date.parse(granted.time) - Date.now()) < 600_000);
  assert.deepEqual(Object.entries(granted).slice(1, 7), [
    ["ip", search.peer],
    ["host", "news.example.com"],
    ["method", "POST"],
    ["path", "/articles/1"],
    ["userAgent", search.userAgent],
    ["outcome", "confirmed"],
  ]);
  assert.deepEqual([granted.service, granted.rule, granted.status ?? null], ["SearchBot", "full-text", null]);
  const { host, method, path, action, status } = rejected;
  assert.deepEqual([host, method, path, action, status], ["example.com", "GET", "/a%20b", "reject", 403]);
  assert.deepEqual([unknown.ip, unknown.host, unknown.path], [null, null, null]);
  assert.equal(unknown.userAgent, 'TrainerBot \x1b[2J\x7f\x9b\ufffd"');
});

test("the host is the last that a proxy named, whole", async (t) => {
  const file = join(scratch(), "decisions.log");
  const serve = await logging(t, file);
  for (const lines of [["a.test", "b.test"], ["a.test, b.test:8443"], ["a.test,b.test"]]) {
    await serve.ask(
      search,
      "/verify",
      ["forwarded", "host=c.test"],
      ...lines.map((line) => ["x-forwarded-host", line]),
    );
  }
  await serve.stop();
  assert.deepEqual(
    linesOf(file).map((line) => JSON.parse(line).host),
    ["b.test", "b.test:8443", "a.test,b.test"],
  );
});

const logrotate = daemon("logrotate");

for (const way of ["create", "nocreate", "copytruncate"]) {
  test(`logrotate with ${way} loses no line`, { skip: skipUnless(logrotate, "logrotate") }, async (t) => {
    const folder = scratch();
    const [file, config] = [join(folder, "decisions.log"), join(folder, "logrotate.conf")];
    const serve = await logging(t, file);
    writeFileSync(config, `${file} {\nrotate 5\n${way}\npostrotate\nkill -HUP ${serve.child.pid}\nendscript\n}\n`);
    for (const path of ["/1", "/2", "/3"]) {
      if (path !== "/1") execFileSync(logrotate, ["--force", "--state", join(folder, "state"), config]);
      await serve.ask(search, `/verify${path}`);
      await until("the line", () => linesOf(file).length > 0);
    }
    const logs = readdirSync(folder).filter((name) => name.startsWith("decisions"));
    const paths = logs.sort().map((name) => linesOf(join(folder, name)).map((line) => JSON.parse(line).path));
    assert.deepEqual(paths, [["/3"], ["/2"], ["/1"]]);
  });
}

test("a full disk drops lines, counts them and warns once", {
  skip: skipUnless(existsSync("/dev/full"), "/dev/full"),
}, async (t) => {
  const serve = await logging(t, "/dev/full");
  for (const count of [1, 2, 3]) {
    assert.equal((await serve.ask(trainer)).status, 403);
    await until("the count", async () => (await serve.dropped()) === count);
  }
  assert.equal(serve.log().match(/cannot write the log \/dev\/full/g).length, 1);
});

test("an output that takes nothing holds up no request, and each line is written or counted", async (t) => {
  const serve = await logging(t, "-");
  serve.child.stdout.pause();
  const agent = new Agent({ keepAlive: true });
  t.after(() => agent.destroy());
  const long = "a".repeat(8000);
  const options = { agent, path: `/verify/${long}`, headers: { "user-agent": `TrainerBot ${long}` } };
  const requests = 700;
  for (let count = 0; count < requests; count++) {
    const answer = await new Promise((resolve) => get({ host: "127.0.0.1", port: serve.port, ...options }, resolve));
    assert.equal(answer.resume().statusCode, 403);
  }
  const dropped = await serve.dropped();
  assert.ok(dropped > 0);
  serve.child.stdout.resume();
  await serve.stop();
  assert.equal(serve.log().match(/\{"time"/g).length + dropped, requests);
});

test("a log that cannot be opened, or is an input, is named at the start", () => {
  const cwd = scratch();
  writeFileSync(join(cwd, "sailcheck.toml"), "");
  for (const [file, message] of [
    ["missing/decisions.log", /cannot write the log missing\/decisions.log/],
    ["./sailcheck.toml", /which is an input/],
    ["sailcheck.db", /which is an input/],
  ]) {
    const { status, stderr } = spawnSync(command, ["serve", "--listen", "0", "--log", file], { cwd, encoding: "utf8" });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
