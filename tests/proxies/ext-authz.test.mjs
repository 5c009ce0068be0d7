// Envoy with the few headers that Envoy Gateway's policy names. It cannot write the client's address into one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseAllDocuments } from "yaml";
import { signed } from "../conformance/signatures/cases.mjs";
import { impostor, news, search, startApplication } from "./news.mjs";
import { startProxy } from "./recipes/index.mjs";
import { BALANCER, example, skipWithout, startServe } from "./servers.mjs";

const { extAuth } = parseAllDocuments(example("ext-authz/envoy-gateway.yaml", {}))[0].toJS().spec;

async function startGateway(t, site, path) {
  const [application, serve] = await Promise.all([startApplication(), startServe(site)]);
  t.after(() => Promise.all([application.stop(), serve.stop()]));
  function change(filter) {
    filter.allowed_headers = { patterns: extAuth.headersToExtAuth.map((exact) => ({ exact })) };
    filter.http_service.path_prefix = path;
    filter.http_service.authorization_request = {};
  }
  const proxy = await startProxy("envoy", { serve: serve.port, application: application.port, patient: true, change });
  t.after(proxy.stop);
  return async (request) => {
    const { status, headers, body } = await proxy.ask(request);
    return status === 200 ? JSON.parse(body).verdict : headers["sailcheck-verdict"];
  };
}

const skip = skipWithout("envoy");

test("the client is the peer, or the one before the balancer", { skip }, async (t) => {
  const direct = await startGateway(t, news, extAuth.http.path);
  assert.match(await direct(search), /^confirmed/);
  assert.match(await direct({ ...impostor, headers: [["X-Forwarded-For", search.peer]] }), /^refuted/);

  const balanced = await startGateway(t, news, "/verify;hops=1");
  const through = (entries) => balanced({ ...search, peer: BALANCER, headers: [["X-Forwarded-For", entries]] });
  assert.match(await through(search.peer), /^confirmed/);
  assert.match(await through(`${search.peer}, ${impostor.peer}`), /^refuted/);
});

test("those headers are enough for a usual signature", { skip }, async (t) => {
  const ask = await startGateway(t, signed, extAuth.http.path);
  const { ip, header, ...request } = signed.cases.find(({ verdict }) => verdict.evidence === "signature");
  assert.equal(await ask({ ...request, peer: ip }), header);
});
