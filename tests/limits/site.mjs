// A site with rate limits, and visitors for any front end. A front end is `{ port, path }`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../tools/filter/envoy.ts";
import { startServe } from "../proxies/servers.mjs";
import { command } from "../support/environment.mjs";

export { until };

/** SlowBot's allowance in each network. It earns another request only after an hour. */
export const BURST = 20;

export const BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Firefox/140.0";

export const CONFIG = `policy = { mode = "enforce" }
names = [{ origin = "example.net", services = ["SlowBot", "QuickBot", "WatchedBot", "FreeBot"], category = "other" }]
rules = [
  { name = "slow", services = ["SlowBot"], action = "limit", rate = "1/hour", burst = ${BURST}, per = "network" },
  { name = "quick", services = ["QuickBot"], action = "limit", rate = "30/minute", burst = 1 },
  { name = "trial", services = ["WatchedBot"], action = "limit", rate = "1/hour", per = "network", mode = "observe" },
  { name = "watched", services = ["WatchedBot"], action = "limit", rate = "2/hour", per = "network" },
]
`;

export const bundleOf = (input) =>
  execFileSync(command, ["compile", "--config", "-", "--out", "-"], { input, stdio: "pipe" });

/**
 * `sailcheck serve` as a front end, counting in `store` if there is one.
 * @param {{ after(stop: () => unknown): void }} t
 * @param {{ store?: { url: string }, config?: string, isUp?: boolean, port?: number, file?: string }} options
 */
export async function serving(t, { store, config = CONFIG, isUp = true, ...options } = {}) {
  function writeSite(folder) {
    writeFileSync(join(folder, "sailcheck.toml"), config);
    return join(folder, "sailcheck.toml");
  }
  const flags = ["--no-dns", ...(store ? ["--redis", store.url] : [])];
  const serve = await startServe({ writeSite }, { flags, ...options });
  t.after(serve.stop);
  /** The sum of the samples whose lines match. */
  async function metric(pattern) {
    const lines = (await serve.get("/metrics")).body.split("\n").filter((line) => /^sail/.test(line));
    return lines.reduce((sum, line) => sum + (pattern.test(line) ? Number(line.split(" ").at(-1)) : 0), 0);
  }
  const untilRedis = (up) => until("sailcheck_redis_up", async () => (await metric(/redis_up/)) === Number(up));
  if (store && isUp) await untilRedis(true);
  return { ...serve, path: "/verify", metric, untilRedis, fallbacks: () => metric(/store="fallback"/) };
}

let networks = 0;

/** An address in a network that no test has used. */
export const newAddress = () => `11.${++networks >> 8}.${networks & 255}.1`;

/** One request, which any front end can read. */
export function visit(
  { port, path },
  { userAgent = "SlowBot", ip, host = "example.com", target = "/", agent = false },
) {
  const forwarded = { "x-forwarded-for": ip, "x-forwarded-host": host, "x-forwarded-uri": target };
  const headers = { host, "user-agent": userAgent, "cf-connecting-ip": ip, ...forwarded };
  return new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port, path: path ?? target, headers, agent }, (response) => {
      const { statusCode: status, headers } = response;
      text(response).then((body) => resolve({ status, headers, body }), reject);
    }).on("error", reject);
  });
}

/** When each address began to spend its allowance. */
const firstFloods = new Map();

/** Sends SlowBot from 64 connections, spread over the front ends. Gives how many requests passed. */
export async function flood(fronts, ip = newAddress()) {
  const started = firstFloods.get(ip) ?? Date.now();
  firstFloods.set(ip, started);
  async function connection(_, index) {
    const agent = new Agent({ keepAlive: true, maxSockets: 1 });
    const answers = [];
    while (answers.length < 4) answers.push(await visit(fronts[index % fronts.length], { ip, agent }));
    agent.destroy();
    return answers;
  }
  const refused = (await Promise.all(Array.from({ length: 64 }, connection))).flat().filter((it) => it.status !== 200);
  for (const { status, headers } of refused) {
    const wait = Number(headers["retry-after"]);
    assert.equal(status, 429);
    // A front end may read its clock a moment before the store does.
    assert.ok(wait <= 3601 && wait >= 3600 - (Date.now() - started) / 1000, `Retry-After: ${wait}`);
  }
  return 256 - refused.length;
}

/**
 * Runs `attempt` until the store has answered all its requests in time, and gives its result. On a busy machine the
 * store may be late, and a front end then rightly counts alone. `fallbacks` tells how often that has happened.
 */
export async function withoutFallback(fallbacks, attempt) {
  for (let tries = 0; tries < 30; tries++) {
    const before = await fallbacks();
    const result = await attempt();
    if ((await fallbacks()) === before) return result;
    await sleep(1100);
  }
  assert.fail("the store never answered in time");
}

export const sumOf = async (fronts, ask) => (await Promise.all(fronts.map(ask))).reduce((sum, each) => sum + each);

/** QuickBot is refused, and passes after waiting as long as it was told. */
export async function assertTrueRetryAfter(front) {
  const ask = () => visit(front, { userAgent: "QuickBot", ip: newAddress() });
  const { status, headers } = await until("a refusal", async () => [await ask()].find((it) => it.status !== 200));
  assert.deepEqual([status, headers["cache-control"]], [429, "no-store"]);
  assert.match(headers["sailcheck-verdict"], /rule="quick"/);
  assert.match(headers["retry-after"], /^[12]$/);
  await sleep(headers["retry-after"] * 1000 + 5);
  assert.equal((await ask()).status, 200);
}

/** WatchedBot is counted twice: by a limit that is only observed, and by one that holds. */
export async function assertCountedByBoth(front) {
  const [ip, seen] = [newAddress(), []];
  while (seen.length < 3) {
    const { status, headers, body } = await visit(front, { userAgent: "WatchedBot", ip });
    seen.push(`${status}${/observed="trial"/.test(headers["sailcheck-verdict"] ?? body) ? " observed" : ""}`);
  }
  assert.deepEqual(seen, ["200", "200 observed", "429 observed"]);
}

/** Gives a guarded front end once it has the bundle, in each of up to three isolates. */
export async function untilLoaded(front) {
  await until("the bundle", async () => {
    for (let turn = 0; turn < 3; turn++) {
      if ((await visit(front, { userAgent: BROWSER, ip: newAddress() })).body !== "no-claim") return false;
    }
    return true;
  });
  return front;
}
