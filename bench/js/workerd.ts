// The guard's share of a request in workerd, and a cold start there.

import assert from "node:assert/strict";
import { Agent, get } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { atMost, printHead, printRow, quick, race, show, summarize } from "./report.ts";
import { CF_HEADER, configure, type Runtime, start } from "./runtime.ts";
import { readWorkload, type Sample, type Workload } from "./workloads.ts";

const CONNECTIONS = 16;
const REQUESTS_A_ROUND = 512;

const agent = new Agent({ keepAlive: true });

/** What a browser sends and Cloudflare adds. The guard copies them all, so their number matters. */
const USUAL_HEADERS = {
  accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
  "accept-encoding": "gzip, br",
  "accept-language": "en-GB,en;q=0.9",
  "cf-ipcountry": "GB",
  "cf-ray": "8f1c2a3b4d5e6f70",
  "cf-visitor": '{"scheme":"https"}',
  "sec-fetch-dest": "document",
  "sec-fetch-mode": "navigate",
  "sec-fetch-site": "none",
  "x-forwarded-proto": "https",
  [CF_HEADER]: '{"colo":"LHR","country":"GB","asn":64496,"httpProtocol":"HTTP/2","tlsVersion":"TLSv1.3"}',
};

function send(port: number, path: string, { ip, userAgent }: Sample): Promise<string> {
  const headers = { ...USUAL_HEADERS, "cf-connecting-ip": ip, "user-agent": userAgent };
  return new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port, path, headers, agent }, (response) => resolve(text(response))).on("error", reject);
  });
}

/** A sampler of workerd's CPU microseconds a request. It checks every answer. */
function load(runtime: Runtime, worker: string, requests: Sample[]): () => Promise<number> {
  let next = 0;
  return async () => {
    const count = Math.min(REQUESTS_A_ROUND, requests.length);
    const batch = requests.slice(next, next + count).values();
    next = (next + count) % requests.length;
    const before = runtime.cpu();
    const connection = async () => {
      for (const request of batch) {
        const answer = await send(runtime.port(worker), "/", request);
        assert.equal(answer.split(";")[0], worker === "guarded" ? request.outcome : "none");
      }
    };
    await Promise.all(Array.from({ length: CONNECTIONS }, connection));
    return (runtime.cpu() - before) / count;
  };
}

const ECHO = '(request) => new Response(request.headers.get("sailcheck-verdict") ?? "none")';

const HANDLERS = { "passes on to an origin": "(request) => fetch(request)", "answers at once": ECHO };

async function guardCost({ bundle, now, requests }: Workload): Promise<void> {
  printHead("`guard` in workerd, CPU µs a request", [
    ...["The Worker", "Requests", "Without", "Only copying the request"],
    ...["With `guard`", "% more", "Target"],
  ]);
  const origin = await start(await configure({ workers: { echo: `export default { fetch: ${ECHO} };` }, bundle }), 1);
  for (const [job, handler] of Object.entries(HANDLERS)) {
    const workers = {
      plain: `export default { fetch: ${handler} };`,
      // The least that any Worker pays to add a header, since the request that it receives is immutable.
      copying: `const handler = ${handler};
        export default { fetch(request) {
          const copy = new Request(request);
          copy.headers.set("sailcheck-verdict", "none");
          return handler(copy);
        } };`,
      guarded: `import { guard } from "sailcheck/workers";
        const clock = Date.now;
        Date.now = () => clock() - ${Date.now() - now};
        export default { fetch: guard(${handler}) };`,
    };
    const runtime = await start(await configure({ workers, bundle, originPort: origin.port("echo") }), 3);
    for (const kind of ["browsers", "mix"] as const) {
      const on = (worker: string) => load(runtime, worker, requests[kind]);
      const { plain, copying, guarded } = await race(21, {
        plain: on("plain"),
        copying: on("copying"),
        guarded: on("guarded"),
      });
      const more = 100 * (guarded.median / plain.median - 1);
      printRow(job, kind, show(plain, 1), show(copying, 1), show(guarded, 1), ...atMost(more, 10));
    }
    await runtime.stop();
  }
  await origin.stop();
}

/** The CPU milliseconds of a new verifier's first verdict, less those of a request that does nothing. */
async function firstVerdict(runtime: Runtime, worker: string, request: Sample): Promise<number> {
  const cost = async (path: string, expected: string) => {
    const before = runtime.cpu();
    assert.equal(await send(runtime.port(worker), path, request), expected);
    // Other threads may still be compiling.
    await setTimeout(quick ? 0 : 30);
    return (runtime.cpu() - before) / 1000;
  };
  await cost("/idle", "idle");
  const idle = await cost("/idle", "idle");
  return (await cost("/", "confirmed")) - idle;
}

/** The first isolate of a process also pays for workerd's own first use of its WebAssembly compiler. */
async function coldStart(workloads: Workload[]): Promise<void> {
  const columns = [
    "Site",
    "Bundle, bytes",
    "A new isolate",
    "Target",
    "The first isolate of a process",
    "Once compiled",
  ];
  printHead("Cold start in workerd: instantiate, load the bundle, first verdict, CPU ms", columns);
  for (const { scale, bundle, now, requests } of workloads) {
    const script = `import { Verifier } from "sailcheck";
      export default { fetch({ url, headers }, env) {
        const [ip, userAgent] = [headers.get("cf-connecting-ip"), headers.get("user-agent")];
        if (url.endsWith("/idle")) return new Response("idle");
        return new Response(Verifier.fromBundle(env.BUNDLE).verify(ip, userAgent, { now: ${now} }).outcome);
      } };`;
    const names = quick ? ["a", "b"] : ["a", "b", "c", "d"];
    const config = await configure({ workers: Object.fromEntries(names.map((name) => [name, script])), bundle });
    const [first, later, again]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < (quick ? 1 : 7); round++) {
      const runtime = await start(config, names.length);
      for (const name of names) {
        const sample = () => firstVerdict(runtime, name, requests.genuine[0] as Sample);
        (name === "a" ? first : later).push(await sample());
        // The same steps once more, with nothing left for V8 to compile.
        again.push(await sample());
      }
      await runtime.stop();
    }
    const isolate = summarize(later);
    const target = atMost(isolate.median, 2)[1] ?? "";
    printRow(scale, `${bundle.length}`, show(isolate, 2), target, show(summarize(first), 2), show(summarize(again), 2));
  }
}

if (process.platform === "linux") {
  const catalogue = readWorkload("catalogue");
  await coldStart([catalogue, readWorkload("base")]);
  await guardCost(catalogue);
  agent.destroy();
} else {
  console.log("\nThe benchmarks in workerd were skipped: they read its CPU time from Linux's /proc.");
}
