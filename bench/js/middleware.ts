// The guard in a Node server, beside isbot and rate-limiter-flexible. Those packages verify nobody: the rate limiter
// gets the crawler's name from a regular expression. wrk and the servers share the cores.

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { Redis } from "ioredis";
import { isbot } from "isbot";
import { type RateLimiterAbstract, RateLimiterMemory, RateLimiterRedis } from "rate-limiter-flexible";
import { bundleOf, serving } from "../../tests/limits/site.mjs";
import { skipWithout, startStore } from "../../tests/limits/stores.mjs";
import { program, skipUnless } from "../../tests/support/environment.mjs";
import { importInstalled } from "../../tests/support/package.mjs";
import { asCrawler, CONFIG, CpuTimes, Servers } from "../verify/limited.ts";
import { printHead, printRow, race, show } from "./report.ts";

const ROUNDS = 5;
const RATE = { points: 1_000_000, duration: 1 };

const BROWSER = [
  "User-Agent: Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
  "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
  "Accept-Encoding: gzip, deflate, br, zstd",
  "Accept-Language: en-GB,en;q=0.9",
  "Cookie: session=4f2a9c1d",
  'Sec-Ch-Ua: "Chromium";v="140", "Google Chrome";v="140"',
  "Sec-Ch-Ua-Mobile: ?0",
  'Sec-Ch-Ua-Platform: "Windows"',
  "Sec-Fetch-Dest: document",
  "Sec-Fetch-Mode: navigate",
  "Sec-Fetch-Site: none",
  "X-Forwarded-For: 12.0.0.9",
];

const { guard, forwardedFor } = await importInstalled("sailcheck/node");

function guarded(bundle: unknown): RequestListener {
  const check = guard({ bundle, address: forwardedFor({ hops: 1 }), resolver: false });
  return (request, response) => check(request, response, () => response.end());
}

const detecting: RequestListener = (request, response) => {
  response.statusCode = isbot(request.headers["user-agent"]) ? 403 : 200;
  response.end();
};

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
  async function rate(name: string, listener: RequestListener, headers = asCrawler("LimitedBot")) {
    const server = createServer(listener).listen(0, "127.0.0.1");
    await once(server, "listening");
    servers.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    return { [name]: () => cpu.measure(name, process.pid, url, headers) };
  }
  const store = await startStore(servers, "redis");
  const [serve, storeClient] = [await serving(servers, { config: CONFIG, file, store }), new Redis(store.url)];
  servers.after(() => storeClient.disconnect());
  const bundle = bundleOf(CONFIG);
  const ours = guarded(() => bundle);
  const rates = await race(ROUNDS, {
    ...(await rate("A browser, without a guard", (_, response) => response.end(), BROWSER)),
    ...(await rate("A browser, with the guard", ours, BROWSER)),
    ...(await rate("A browser, with isbot", detecting, BROWSER)),
    ...(await rate("A crawler without a limit, with the guard", ours, asCrawler("FreeBot"))),
    ...(await rate("A limit in the process, by the guard", ours)),
    ...(await rate("A limit in the process, by rate-limiter-flexible", limited(new RateLimiterMemory(RATE)))),
    ...(await rate("A limit in Redis, by the guard and serve", guarded(`http://127.0.0.1:${serve.port}/bundle`))),
    ...(await rate(
      "A limit in Redis, by rate-limiter-flexible",
      limited(new RateLimiterRedis({ ...RATE, storeClient })),
    )),
  });
  if (!(await serve.metric(/counts_total.store="redis"/))) throw new Error("Redis counted nothing for the guard");
  await servers.stop();
  printHead("The guard in a Node server", ["Request", "CPU µs in Node", "Requests a second"]);
  for (const [name, figure] of Object.entries(rates)) printRow(name, show(cpu.of(name), 1), show(figure));
}

const skip = skipWithout("redis") || skipUnless(program("wrk"), "wrk");
if (skip) console.error(`The benchmark of the guard in Node is skipped: ${skip}.`);
else await main(resolve(String(process.argv[2])));
