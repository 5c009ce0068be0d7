// A proxied request through nginx without sailcheck, with the module, and with `auth_request`; and the module's memory.
//
// Each proxy is an nginx with one worker. wrk, the application and `serve` share the cores with it, so the rates
// depend on what else the machine does. The CPU time of the worker and of `serve` depends on that much less.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { skipWithoutModule, startNginx } from "../../tests/nginx-module/nginx.mjs";
import { nginxExample, send, startServe } from "../../tests/proxies/servers.mjs";
import { program, skipUnless, skipWithoutShared } from "../../tests/support/environment.mjs";
import { atLeast, atMost, printHead, printRow, quick, race, ratio, show, summarize } from "../js/report.ts";
import { BROWSER, CRAWLER, catalogueSite } from "../verify/site.ts";

type Visitor = typeof BROWSER;
type Nginx = Awaited<ReturnType<typeof startNginx>>;

const ROUNDS = 21;
const REQUESTS = quick ? 1 : 1_000_000;
const RELOADS = quick ? 2 : 100;
const PATH = "/articles/2026/a-story";
const LISTEN = "listen 127.0.0.1:PORT; set_real_ip_from 127.0.0.1; real_ip_header X-Forwarded-For;";
const WITHOUT_MODULE = { library: null };

const headersOf = ({ userAgent, address }: Visitor) =>
  Object.entries({
    "User-Agent": userAgent,
    Accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate, br, zstd",
    "Accept-Language": "en-US,en;q=0.5",
    "X-Forwarded-For": address,
  });

/** Loads a proxy for a second. */
async function wrk({ port }: Nginx, visitor: Visitor) {
  const headers = headersOf(visitor).flatMap((header) => ["-H", header.join(": ")]);
  const { stdout } = await promisify(execFile)("wrk", [
    "-t1",
    "-c64",
    "-d1s",
    ...headers,
    `http://127.0.0.1:${port}${PATH}`,
  ]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`requests failed:\n${stdout}`);
  return {
    requests: Number(stdout.match(/(\d+) requests in/)?.[1]),
    rate: Number(stdout.match(/Requests\/sec:\s+(\S+)/)?.[1]),
  };
}

const cpuMicroseconds = (pids: number[]) =>
  pids
    .flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}/schedstat`))
    .reduce((sum, file) => sum + Number.parseInt(readFileSync(file, "utf8"), 10) / 1000, 0);

const residentKilobytes = (pid: unknown) =>
  Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)?.[1]);

async function startProxies(serve: number, application: number) {
  const site = `upstream application { server 127.0.0.1:${application}; keepalive 64; }
    server { ${LISTEN} proxy_http_version 1.1; proxy_set_header Connection ""; location / { proxy_pass http://application; } }`;
  const gateway = nginxExample(
    { serve, application },
    {
      "listen 80;": LISTEN,
      "keepalive 32;": "keepalive 64;",
      "limit_req zone=visitors burst=100 nodelay;": "",
      "proxy_cache pages;": "",
    },
  );
  const proxies = {
    plain: await startNginx(site, WITHOUT_MODULE),
    module: await startNginx(`sailcheck 127.0.0.1:${serve}; ${site}`),
    gateway: await startNginx(gateway, WITHOUT_MODULE),
  };
  await proxies.module.logged("took a bundle");
  for (const { port } of [proxies.module, proxies.gateway]) {
    for (const visitor of [BROWSER, CRAWLER]) {
      const { body } = await send(port, { path: `${PATH}?echo`, headers: headersOf(visitor) });
      if (!visitor.verdict.test(body)) throw new Error(`${visitor.userAgent} got ${body}`);
    }
  }
  return proxies;
}

async function compareSpeed({ plain, module, gateway }: Awaited<ReturnType<typeof startProxies>>, serve: number) {
  const costs = new Map<string, number[]>();
  const contender = (name: string, nginx: Nginx, visitor: Visitor) => async () => {
    const pids = [...nginx.workerPids(), serve];
    const before = cpuMicroseconds(pids);
    const { requests, rate } = await wrk(nginx, visitor);
    costs.set(name, [...(costs.get(name) ?? []), (cpuMicroseconds(pids) - before) / requests]);
    return rate;
  };
  const rows = [
    ["A browser, without sailcheck", plain, BROWSER],
    ["A browser, with the module", module, BROWSER],
    ["A browser, with `auth_request`", gateway, BROWSER],
    ["A granted crawler, with the module", module, CRAWLER],
    ["A granted crawler, with `auth_request`", gateway, CRAWLER],
  ] as const;
  const rates = await race(
    ROUNDS,
    Object.fromEntries(rows.map(([name, nginx, visitor]) => [name, contender(name, nginx, visitor)])),
  );
  const rate = (row: number) => rates[rows[row]?.[0] ?? ""] ?? summarize([]);
  const cost = (row: number) => summarize(costs.get(rows[row]?.[0] ?? "")?.slice(-ROUNDS) ?? []);

  printHead("A proxied request, with the whole catalogue", [
    "Request",
    "Requests a second",
    "CPU µs of nginx and serve",
  ]);
  for (const [row, [name]] of rows.entries()) printRow(name, show(rate(row)), show(cost(row), 1));
  printHead("The module's speed, round by round", ["Against", "By rate", "Target", "By CPU time", "Target"]);
  for (const [name, ours, theirs, target] of [
    ["nginx alone, for a browser", 1, 0, 0.93],
    ["`auth_request`, for a crawler", 3, 4, 1],
  ] as const) {
    const [byRate, byCost] = [ratio(rate(ours), rate(theirs)), ratio(cost(theirs), cost(ours))];
    printRow(name, ...atLeast(byRate.median, target), ...atLeast(byCost.median, target));
  }
}

/** Runs after the comparison, which has let the pools and the allocator reach their size. */
async function watchMemory(nginx: Nginx) {
  printHead("The module's memory", ["Resident KB of", "Before", "After", "Ratio", "Target"]);
  async function watch(name: string, pid: unknown, work: () => Promise<void>) {
    const before = residentKilobytes(pid);
    await work();
    printRow(name, `${before}`, `${residentKilobytes(pid)}`, ...atMost(residentKilobytes(pid) / before, 1.05));
  }
  await watch(`The worker, over ${REQUESTS} requests of both kinds`, nginx.workerPids()[0], async () => {
    for (let sent = 0; sent < REQUESTS; ) {
      for (const visitor of [BROWSER, CRAWLER]) sent += (await wrk(nginx, visitor)).requests;
    }
  });
  // From the first reload on, the master has room for two configurations.
  for (const _ of [1, 2]) await nginx.reload();
  await watch(`The master, over ${RELOADS} reloads`, nginx.child.pid, async () => {
    for (let reload = 0; reload < RELOADS; reload++) await nginx.reload();
  });
}

async function main(file: string): Promise<void> {
  const serve = await startServe(catalogueSite, { file, flags: ["--no-dns"] });
  const application = await startNginx(
    "server { listen 127.0.0.1:PORT; keepalive_requests 1000000; if ($args) { return 200 $http_sailcheck_verdict; } return 204; }",
    WITHOUT_MODULE,
  );
  const proxies = await startProxies(serve.port, application.port);
  await compareSpeed(proxies, Number(serve.child.pid));
  await watchMemory(proxies.module);
  await Promise.all([serve, application, ...Object.values(proxies)].map((server) => server.stop()));
}

const skip = skipWithoutShared() || skipWithoutModule() || skipUnless(program("wrk"), "wrk");
if (skip) console.error(`The benchmark of the nginx module is skipped: ${skip}.`);
else await main(resolve(String(process.argv[2])));
