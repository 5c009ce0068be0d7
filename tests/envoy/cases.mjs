// A row of a conformance suite, through the listener of that suite's name.

import assert from "node:assert/strict";
import { parse } from "smol-toml";
import { assertResponse } from "../conformance/table.mjs";

/** A balancer writes a bare address, and Envoy adds the brackets and the port. Malformed text is sent as it is. */
const forwarded = (ip) => ip.replace(/:443$/, "").replace(/^\[(.*:.*)\]$/, "$1");

/** `Cache-Control` and `CDN-Cache-Control`. The application lets every cache keep every page. */
const CACHING = {
  pass: ["max-age=600", "max-age=600"],
  grant: ["private, no-store", undefined],
  reject: ["no-store", undefined],
};

export async function assertAnswers(envoy, suite, { name, ip, userAgent, header, verdict, ...row }) {
  const { method, host, path, headers } = row;
  const request = { ip: forwarded(ip), userAgent: Buffer.from(userAgent, "latin1"), method, host, path, headers };
  const answer = await envoy.request({ to: suite.name, ...request });

  const rule = parse(suite.config).rules?.find((rule) => rule.name === verdict.rule);
  const treatment = verdict.action === "reject" ? "reject" : rule?.action === "grant" ? "grant" : "pass";
  assert.deepEqual(
    [name, answer.verdict, answer.status, answer.headers["cache-control"], answer.headers["cdn-cache-control"]],
    [name, header, verdict.status ?? 200, ...CACHING[treatment]],
  );
  assertResponse(answer, { name, ...row });
}
