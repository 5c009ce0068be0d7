// `verify` in Node: beside its peers, with more names and prefixes, and on hostile headers.

import assert from "node:assert/strict";
import { isbot } from "isbot";
import { importInstalled } from "../../tests/support/package.mjs";
import { blockList, type Contender, NPM_LIBRARIES, namesPattern, withLibrary } from "./peers.ts";
import { atLeast, atMost, type Figure, printHead, printRow, race, show } from "./report.ts";
import { KINDS, readWorkload, type Sample, type Workload } from "./workloads.ts";

const { Verifier }: typeof import("../../js/dist/types/index.js") = await importInstalled("sailcheck");

const ROUNDS = 31;

function sailcheck({ bundle }: Workload): Contender {
  const verifier = Verifier.fromBundle(bundle);
  return ({ ip, userAgent }) => verifier.verify(ip, userAgent).outcome;
}

const scratch = Buffer.alloc(4096);

/** The least that any wasm module pays for a claim: both texts are copied into its memory, and the clock is read. */
const copying = ({ ip, userAgent }: Sample) => scratch.write(userAgent) + scratch.write(ip) + Date.now();

/** A sampler of CPU nanoseconds for one unit of work. */
function timed(contender: (request: Sample) => unknown, requests: Sample[], units = requests.length): () => number {
  return () => {
    const before = process.cpuUsage();
    let answers = 0;
    for (const request of requests) if (contender(request) !== undefined) answers++;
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
    ...["`isbot`", "Times as fast", "Target"],
  ]);
  for (const workload of workloads) {
    const requests = workload.requests.browsers;
    const pattern = namesPattern(workload);
    const { ours, regExp, detector } = await race(ROUNDS, {
      ours: checked(sailcheck(workload), requests),
      regExp: checked(({ userAgent }) => (pattern.test(userAgent) ? "claim" : "no-claim"), requests),
      // It answers another question, from its own list, so there is nothing to agree on.
      detector: timed(({ userAgent }) => isbot(userAgent), requests),
    });
    printRow(workload.scale, show(ours), ...beside(ours, regExp, 1), ...beside(ours, detector, 8));
  }
}

async function crawlers(workloads: Workload[]): Promise<void> {
  printHead("`verify` in Node, crawlers, CPU ns a request", [
    ...["Site", "Requests", "Only copying", "sailcheck"],
    ...["Fastest library", "`RegExp` and it", "Times as fast", "Target"],
    ...["`RegExp` and `net.BlockList`", "Times as fast", "Target"],
  ]);
  for (const workload of workloads) {
    for (const kind of ["genuine", "impostors", "mix"] as const) {
      const requests = workload.requests[kind];
      const libraries = Object.entries(NPM_LIBRARIES).map(
        ([name, library]) => [name, checked(withLibrary(workload, library), requests)] as const,
      );
      const { floor, ours, builtIn, ...others } = await race(ROUNDS, {
        floor: timed(copying, requests),
        ours: checked(sailcheck(workload), requests),
        builtIn: checked(withLibrary(workload, blockList), requests),
        ...Object.fromEntries(libraries),
      });
      const [name, fastest] = Object.entries<Figure>(others).reduce((a, b) => (b[1].median < a[1].median ? b : a));
      const [npm, node] = kind === "mix" ? [] : [4, 40];
      const cells = [`\`${name}\``, ...beside(ours, fastest, npm), ...beside(ours, builtIn, node)];
      printRow(workload.scale, kind, kind === "mix" ? "" : show(floor), show(ours), ...cells);
    }
  }
}

function beside(ours: Figure, peer: Figure, target: number | undefined): string[] {
  const ratio = peer.median / ours.median;
  return [show(peer), ...(target ? atLeast(ratio, target) : [ratio.toFixed(2), ""])];
}

async function scaling(base: Workload): Promise<void> {
  printHead("More names and prefixes in Node, CPU ns a request", [
    "Requests",
    "base",
    "x10",
    "x100",
    "Times",
    "Target",
  ]);
  const [larger, largest] = [readWorkload("x10"), readWorkload("x100")];
  for (const kind of KINDS) {
    const on = (workload: Workload) => checked(sailcheck(workload), workload.requests[kind]);
    const { x1, x10, x100 } = await race(ROUNDS, { x1: on(base), x10: on(larger), x100: on(largest) });
    printRow(kind, show(x1), show(x10), show(x100), ...atMost(x100.median / x1.median, 2));
  }
}

async function hostile(base: Workload): Promise<void> {
  printHead("Hostile headers of 60 KB in Node, CPU ns a byte", ["Header", "Hostile", "Browsers", "Times", "Target"]);
  const verify = sailcheck(base);
  const perByte = (requests: Sample[]) =>
    timed(
      verify,
      requests,
      requests.reduce((bytes, { userAgent }) => bytes + userAgent.length, 0),
    );
  for (const [name, userAgent] of Object.entries(base.hostile)) {
    const { attack, ordinary } = await race(ROUNDS, {
      attack: perByte(Array(16).fill({ ...base.requests.impostors[0], userAgent })),
      ordinary: perByte(base.requests.browsers),
    });
    printRow(name, show(attack, 2), show(ordinary, 2), ...atMost(attack.median / ordinary.median, 5));
  }
}

const base = readWorkload("base");

// `verify` pays for the real clock, as in a server, and sees the time at which the bundles are in force.
const clock = Date.now;
const age = clock() - base.now;
Date.now = () => clock() - age;

const sites = [readWorkload("catalogue"), base];
await browsers(sites);
await crawlers(sites);
await scaling(base);
await hostile(base);
