// A guard's rate limit in a Node server, beside rate-limiter-flexible. That package verifies nobody: it gets the
// crawler's name from a regular expression. wrk and the servers share the cores.

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { Redis } from "ioredis";
import { type RateLimiterAbstract, RateLimiterMemory, RateLimiterRedis } from "rate-limiter-flexible";
import { bundleOf, serving } from "../../tests/limits/site.mjs";
import { skipWithout, startStore } from "../../tests/limits/stores.mjs";
import { program, skipUnless } from "../../tests/support/environment.mjs";
import { importInstalled } from "../../tests/support/package.mjs";
import { CONFIG, CpuTimes, Servers } from "../verify/limited.ts";
import { printHead, printRow, race, show } from "./report.ts";

const ROUNDS = 5;
const RATE = { points: 1_000_000, duration: 1 };

const { guard, forwardedFor } = await importInstalled("sailcheck/node");

function guarded(bundle: unknown): RequestListener {
  const check = guard({ bundle, address: forwardedFor({ hops: 1 }), resolver: false });
  return (request, response) => check(request, response, () => response.end());
}

const limited =
  (limiter: RateLimiterAbstract): RequestListener =>
  (request, response) =>
    limiter.consume(/\w+Bot/.exec(request.headers["user-agent"] ?? "")?.[0] ?? "").then(
      () => response.end(),
      () => response.writeHead(429).end(),
    );

async function main(file: string): Promise<void> {
  const servers = new Servers();
  const cpu = new CpuTimes();
  async function rate(name: string, listener: RequestListener, crawler = "LimitedBot") {
    const server = createServer(listener).listen(0, "127.0.0.1");
    await once(server, "listening");
    servers.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    return { [name]: () => cpu.measure(name, process.pid, url, crawler) };
  }
  const store = await startStore(servers, "redis");
  const [serve, storeClient] = [await serving(servers, { config: CONFIG, file, store }), new Redis(store.url)];
  servers.after(() => storeClient.disconnect());
  const bundle = bundleOf(CONFIG);
  const ours = guarded(() => bundle);
  const rates = await race(ROUNDS, {
    ...(await rate("The guard, a crawler without a limit", ours, "FreeBot")),
    ...(await rate("The guard, in the process", ours)),
    ...(await rate("rate-limiter-flexible, in the process", limited(new RateLimiterMemory(RATE)))),
    ...(await rate("The guard, through serve in Redis", guarded(`http://127.0.0.1:${serve.port}/bundle`))),
    ...(await rate("rate-limiter-flexible, through ioredis", limited(new RateLimiterRedis({ ...RATE, storeClient })))),
  });
  if (!(await serve.metric(/counts_total.store="redis"/))) throw new Error("Redis counted nothing for the guard");
  await servers.stop();
  printHead("A rate limit in a Node server", ["Counted by", "CPU µs in Node", "Requests a second"]);
  for (const [name, figure] of Object.entries(rates)) printRow(name, show(cpu.of(name), 1), show(figure));
}

const skip = skipWithout("redis") || skipUnless(program("wrk"), "wrk");
if (skip) console.error(`The benchmark of limits is skipped: ${skip}.`);
else await main(resolve(String(process.argv[2])));
