// A small site for the tests of this folder.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { importInstalled } from "../support/package.mjs";

export const { compile, lint } = await importInstalled("sailcheck/compile");

export const ORIGIN = "https://example.com";
export const SOURCE = `${ORIGIN}/.well-known/sail`;
export const IN = "192.0.2.7";
export const OUT = "203.0.113.9";
export const BOT = "Mozilla/5.0 (compatible; ExampleBot/1.0)";
export const BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
export const LIFETIME_MS = 3_600_000;

export const configWith = (policy = "") => `example = true
publishers = [{ origin = "${ORIGIN}", services = ["ExampleBot"] }]
[policy]
${policy}`;

export const documentWith = (prefix = "192.0.2.0/24") => `schema = "draft-kelley-webbotauth-sail-00"
modified = 2020-01-01T00:00:00Z
expires_after = ${LIFETIME_MS / 1000}
[[services]]
name = "ExampleBot"
exhaustive = true
ipv4_prefixes = ["${prefix}"]
ipv6_prefixes = ["2001:db8:1::/48"]
`;

export function bundleWith({ policy, prefix, received = Date.now() } = {}) {
  const copies = [{ url: SOURCE, body: documentWith(prefix), received }];
  const { bundle, diagnostics } = compile(configWith(policy), copies, { now: received });
  assert.deepEqual(diagnostics, []);
  return bundle;
}

export const damaged = (bundle) => bundle.with(-1, bundle.at(-1) ^ 1);

/** Waits until `holds` gives something true. */
export async function until(holds) {
  const deadline = performance.now() + 60_000;
  while (!(await holds())) {
    assert.ok(performance.now() < deadline, `never true: ${holds}`);
    await setTimeout(20);
  }
}
