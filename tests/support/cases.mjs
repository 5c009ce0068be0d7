// Sends the cases of tests/conformance to a guard whose application answers with the verdict's header.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { assertResponse } from "../conformance/table.mjs";

/** Whether HTTP can carry a case. The others run through `Verifier`. */
export const fitsHttp = ({ ip, userAgent, path }) =>
  /^[\t -~\x80-\xff]*$/.test(ip + userAgent) && /^\/[!-~]*$/.test(path);

/** The header by which a test plays Cloudflare. */
export const asCloudflare = "cf-connecting-ip";

export async function sendCase(port, { ip, userAgent, method, host, path, headers = [] }, addressHeader) {
  const fields = ["host", host ?? "site.example", "user-agent", userAgent, addressHeader, ip, ...headers.flat()];
  const outgoing = request({ host: "127.0.0.1", port, method, path, headers: fields, agent: false }).end();
  const [response] = await once(outgoing, "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export function assertAnswer({ status, headers, body }, { name, verdict, header, response }) {
  const isRejected = verdict.action === "reject";
  const found = [name, status, isRejected ? headers["sailcheck-verdict"] : body];
  assert.deepEqual(found, [name, verdict.status ?? 200, header]);
  assertResponse({ headers, body }, { name, response });
  if (verdict.rule === "full-text") assert.equal(headers["cache-control"], "private, no-store", name);
}
