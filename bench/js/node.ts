// `verify` in Node: beside its peers, on signed requests, with many rules, and on hostile headers.

import assert from "node:assert/strict";
import { isbot } from "isbot";
import { verify } from "web-bot-auth";
import { verifierFromJWK } from "web-bot-auth/crypto";
import { OUT, signers, site } from "../../tests/conformance/signatures/site.mjs";
import { importInstalled } from "../../tests/support/package.mjs";
import { type Contender, NPM_LIBRARIES, namesPattern, withLibrary } from "./peers.ts";
import { atLeast, atMost, type Figure, printHead, printRow, quick, race, ratio, show } from "./report.ts";
import { readWorkload, type Sample, type Workload } from "./workloads.ts";

const { Verifier }: typeof import("../../js/dist/types/index.js") = await importInstalled("sailcheck");
const { compile }: typeof import("../../js/dist/types/compile.js") = await importInstalled("sailcheck/compile");

const ROUNDS = 31;

function sailcheck(bundle: Uint8Array): Contender {
  const verifier = Verifier.fromBundle(bundle);
  return ({ ip, userAgent }) => verifier.verify(ip, userAgent, { path: "/articles/1" }).outcome;
}

function compiled(...inputs: Parameters<typeof compile>): Uint8Array {
  const { bundle, diagnostics } = compile(...inputs);
  return bundle ?? assert.fail(JSON.stringify(diagnostics.filter(({ severity }) => severity === "error")));
}

const scratch = Buffer.alloc(4096);

/** The least that any wasm module pays for a claim: both texts are copied into its memory, and the clock is read. */
const copying = ({ ip, userAgent }: Sample) => scratch.write(userAgent) + scratch.write(ip) + Date.now();

/** A server makes new strings for each request, so nothing that V8 has noted on one helps with the next. */
const fresh = (text: string) => Buffer.from(text).toString("latin1");

/** A sampler of CPU nanoseconds for one unit of work. */
function timed(contender: (request: Sample) => unknown, requests: Sample[], units = requests.length): () => number {
  return () => {
    const batch = requests.map((request) => ({
      ...request,
      ip: fresh(request.ip),
      userAgent: fresh(request.userAgent),
    }));
    const before = process.cpuUsage();
    let answers = 0;
    for (const request of batch) if (contender(request) !== undefined) answers++;
    const { user, system } = process.cpuUsage(before);
    assert.equal(answers, requests.length);
    return (1000 * (user + system)) / units;
  };
}

/** The same, for a contender that has first given the right outcome for every request. */
function checked(contender: Contender, requests: Sample[]): () => number {
  for (const request of requests) assert.equal(contender(request), request.outcome, JSON.stringify(request));
  return timed(contender, requests);
}

async function browsers(workloads: Workload[]): Promise<void> {
  printHead("`verify` in Node, browsers, CPU ns a request", [
    ...["Site", "sailcheck"],
    ...["`RegExp`", "Times as fast", "Target"],
    ...["`isbot`", "Times as fast"],
  ]);
  for (const workload of workloads) {
    const requests = workload.requests.browsers;
    const pattern = namesPattern(workload);
    const { ours, regExp, detector } = await race(ROUNDS, {
      ours: checked(sailcheck(workload.bundle), requests),
      regExp: checked(({ userAgent }) => (pattern.test(userAgent) ? "claim" : "no-claim"), requests),
      // It answers another question, from its own list, so there is nothing to agree on.
      detector: timed(({ userAgent }) => isbot(userAgent), requests),
    });
    printRow(workload.scale, show(ours), ...beside(ours, regExp, 1.5), ...beside(ours, detector).slice(0, 2));
  }
}

async function crawlers(workloads: Workload[]): Promise<void> {
  printHead("`verify` in Node, crawlers, CPU ns a request", [
    ...["Site", "Requests", "Only copying", "sailcheck"],
    ...["Fastest library", "`RegExp` and it", "Times as fast", "Target"],
  ]);
  for (const workload of workloads) {
    for (const kind of ["genuine", "impostors", "mix"] as const) {
      const requests = workload.requests[kind];
      const libraries = Object.entries(NPM_LIBRARIES).map(
        ([name, library]) => [name, checked(withLibrary(workload, library), requests)] as const,
      );
      const { floor, ours, ...others } = await race(ROUNDS, {
        floor: timed(copying, requests),
        ours: checked(sailcheck(workload.bundle), requests),
        ...Object.fromEntries(libraries),
      });
      const [name, fastest] = Object.entries<Figure>(others).reduce((a, b) => (b[1].median < a[1].median ? b : a));
      const cells = [`\`${name}\``, ...beside(ours, fastest, kind === "mix" ? undefined : 4)];
      printRow(workload.scale, kind, kind === "mix" ? "" : show(floor), show(ours), ...cells);
    }
  }
}

function beside(ours: Figure, peer: Figure, target?: number): string[] {
  const times = ratio(peer, ours).median;
  return [show(peer), ...(target ? atLeast(times, target) : [times.toFixed(2), ""])];
}

/** A site that trusts a signer, and requests that Cloudflare's package has signed as that one. */
async function signatures(): Promise<void> {
  printHead("A signed request in Node, CPU µs", ["sailcheck", "`web-bot-auth`", "Times as fast", "Target"]);
  const signer = signers.agent;
  const verifier = Verifier.fromBundle(compiled(site.config, site.sources(Date.now())));
  const key = await verifierFromJWK(JSON.parse(signer.directory).keys[0]);
  const url = "https://example.com/";
  const sign = async () => new Request(url, { headers: await signer.byPackage({ method: "GET", url }, undefined) });
  const requests = await Promise.all(Array.from({ length: quick ? 2 : 200 }, sign));
  const sampler = (check: (request: Request) => unknown) => async () => {
    const before = process.cpuUsage();
    for (const request of requests) await check(request);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / requests.length;
  };
  const { ours, theirs } = await race(ROUNDS, {
    ours: sampler((request) => assert.equal(verifier.verify(OUT, "Mozilla/5.0", request).evidence, "signature")),
    theirs: sampler((request) => verify(request, key)),
  });
  printRow(show(ours), ...beside(ours, theirs, 1.5));
}

/** No rule matches, so no search ends early. */
async function manyRules({ names, requests }: Workload): Promise<void> {
  printHead("10,000 rules against 3 in Node, CPU ns", ["Rules differ in", "Request", "3", "10,000", "Times", "Target"]);
  const service = (at: number) => `services = ["${names[at % names.length]?.name}"]`;
  const shapes: Record<string, (at: number) => string> = {
    path: (at) => `paths = ["/section-${at}/*"]`,
    "name and wildcard": (at) => `${service(at)}, paths = ["/*/part-${at}/*"]`,
    host: (at) => `hosts = ["site-${at}.example"], paths = ["/articles/*"]`,
  };
  const everyName = { ...(requests.impostors[0] as Sample), userAgent: names.map(({ name }) => name).join(" ") };
  const kinds = [
    ["a crawler", requests.genuine, "/articles/1", 2],
    ["every name, an odd path", Array(quick ? 1 : 64).fill(everyName), "/x/..%2Farticles;a//%2e/1", 3],
  ] as const;
  for (const [shape, conditions] of Object.entries(shapes)) {
    const [few, many] = [3, quick ? 100 : 10_000].map((length) => {
      const rule = (_: unknown, at: number) => `{ name = "r${at}", ${conditions(at)}, action = "reject" }`;
      const config = `catalogue = { categories = ["all"] }\nrules = [${Array.from({ length }, rule)}]`;
      return Verifier.fromBundle(compiled(config));
    });
    for (const [kind, samples, path, target] of kinds) {
      const options = { url: `https://example.com${path}` };
      const [three, more] = [few, many].map((site) =>
        timed((it) => site?.verify(it.ip, it.userAgent, options), samples),
      );
      const times = await race(ROUNDS, { three: three as () => number, more: more as () => number });
      printRow(
        shape,
        kind,
        show(times.three),
        show(times.more),
        ...atMost(ratio(times.more, times.three).median, target),
      );
    }
  }
}

async function scripts({ requests }: Workload): Promise<void> {
  printHead("A browser's request in Node, CPU ns", ["Without `tool` and `unknown`", "With them", "Times", "Target"]);
  const withRule = (categories: string) => {
    const config = `catalogue = { categories = ["all"] }
      rules = [{ name = "a", categories = ${categories}, action = "limit", rate = "1/second" }]`;
    return checked(sailcheck(compiled(config)), requests.browsers);
  };
  const { without, using } = await race(ROUNDS, {
    without: withRule('["seo"]'),
    using: withRule('["tool", "unknown"]'),
  });
  printRow(show(without), show(using), ...atMost(ratio(using, without).median, 1.2));
}

async function hostile(base: Workload): Promise<void> {
  printHead("Hostile headers of 60 KB in Node, CPU ns a byte", ["Header", "Hostile", "Browsers", "Times"]);
  const contender = sailcheck(base.bundle);
  const perByte = (requests: Sample[]) =>
    timed(
      contender,
      requests,
      requests.reduce((bytes, { userAgent }) => bytes + userAgent.length, 0),
    );
  for (const [name, userAgent] of Object.entries(base.hostile)) {
    const { attack, ordinary } = await race(ROUNDS, {
      attack: perByte(Array(16).fill({ ...base.requests.impostors[0], userAgent })),
      ordinary: perByte(base.requests.browsers),
    });
    printRow(name, show(attack, 2), show(ordinary, 2), (attack.median / ordinary.median).toFixed(1));
  }
}

await signatures();

const base = readWorkload("base");

// `verify` pays for the real clock, as in a server, and sees the time at which the bundles are in force.
const clock = Date.now;
const age = clock() - base.now;
Date.now = () => clock() - age;

const sites = [readWorkload("catalogue"), base];
await browsers(sites);
await crawlers(sites);
await manyRules(sites[0] as Workload);
await scripts(sites[0] as Workload);
await hostile(base);
