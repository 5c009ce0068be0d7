// The cases of reverse DNS, for every front end. ../README.md shows their use.

import assert from "node:assert/strict";
import { isIP } from "node:net";
import { reverseName, skipWithoutDns, startDns } from "../../support/dns.mjs";
import { makeSuite, read } from "../table.mjs";

const site = read("dns/site.toml");
const rows = [...site.cases, ...site.stalls, ...site.denials];

/** `a-{1..3}` is `a-1`, `a-2` and `a-3`. */
function expand(text) {
  const [range, last] = text.match(/\{1\.\.(\d+)\}/) ?? [];
  return range ? Array.from({ length: Number(last) }, (_, index) => text.replace(range, index + 1)) : [text];
}

function suiteOf(name, rows, waitMs) {
  const cases = rows.map((row) => ({
    user_agent: `${row.service}/1.0`,
    ...site.services[row.service],
    ...row,
    queries: row.queries?.flatMap(expand).map((owner) => (isIP(owner) ? reverseName(owner) : owner)),
  }));
  const config = `${site.config}dns = { wait_ms = ${waitMs} }\n`;
  return { ...makeSuite(name, { config, sources: site.sources, cases }), skip: skipWithoutDns(), waitMs };
}

/** The resolver answers, or fails at once. The wait is the longest, so that a busy machine changes no verdict. */
export const answered = suiteOf("dns", site.cases, 5000);

/** The resolver gives no answer, so each request waits for as long as the site allows. */
export const stalled = suiteOf("stalled dns", site.stalls, 100);

/** The resolver denies every name. Run these with `assertDenialsFail`. */
export const denied = suiteOf("denying dns", site.denials, 5000);

/**
 * Makes the resolver deny every name, for a front end that has not used it yet. `assertCase` sends a case and checks
 * its verdict. The front end must test the resolver once.
 */
export async function assertDenialsFail(dns, assertCase) {
  dns.behave("denying");
  dns.takeHealthTests();
  for (const each of denied.cases) await assertCase(each);
  assert.deepEqual(dns.takeHealthTests(), ["8.8.8.8", "1.1.1.1"].map(reverseName));
  dns.behave("honest");
}

/** What a site is then warned of. */
export const DENIALS_WARNING = /the DNS resolver \S+ denies that 8\.8\.8\.8 and 1\.1\.1\.1 have names/;

/** Starts the server of ../../support/dns.mjs for these suites, with any further records. */
export async function startResolver(records = []) {
  const dns = await startDns([...rows.flatMap((row) => row.records ?? []), ...records].flatMap(expand));
  for (const [owner, behaviour] of rows.flatMap((row) => Object.entries(row.resolver ?? {}))) {
    dns.behave(behaviour, owner);
  }
  return dns;
}
