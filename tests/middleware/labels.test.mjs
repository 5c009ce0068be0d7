// What Node's guard takes out of a request, and what it makes of a granted response.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request as sendRequest } from "node:http";
import http2 from "node:http2";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import express from "express";
import { sendOverHttp2 } from "../envoy/clients.mjs";
import { send, serve } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";
import { LOOKALIKES, skipWithoutPhp, startPhp } from "../support/php.mjs";
import { BOT, bundleWith, IN } from "../workers/site.mjs";

const { forwardedFor, guard } = await importInstalled("sailcheck/node");

const bundle = bundleWith({ policy: '[[rules]]\nname = "full-text"\naction = "grant"' });
const check = guard({ bundle: () => bundle, address: forwardedFor({ hops: 1 }) });
const guarded = (application) => (request, response) => check(request, response, () => application(request, response));
const FORGED = Object.fromEntries(LOOKALIKES.map((name) => [name, "confirmed"]));

async function start(t, application) {
  const { port, stop } = await serve(guarded(application));
  t.after(stop);
  return port;
}

async function startHttp2(t, application) {
  const server = http2.createServer(guarded(application));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return server.address().port;
}

for (const view of ["headers", "rawHeaders"]) {
  test(`PHP behind a proxy that passes on \`${view}\` gets only our verdict`, { skip: skipWithoutPhp() }, async (t) => {
    const php = await startPhp();
    t.after(php.close);
    const port = await start(t, (request, response) =>
      sendRequest(php.url, { headers: request[view], agent: false }, (answer) => answer.pipe(response)).end(),
    );
    const { body } = await send(port, { headers: { "Sailcheck-Verdict": "x", ...FORGED } });
    assert.equal(JSON.parse(body).verdict, "no-claim");
    assert.doesNotMatch(body, /confirmed/);
  });
}

test("a verdict among the trailers is gone, and the others stay", async (t) => {
  async function echo(request, response) {
    await text(request);
    response.end(JSON.stringify([request.trailers, request.rawTrailers, request.trailersDistinct]));
  }
  const trailers = { ...FORGED, digest: "kept" };
  const outgoing = sendRequest({ host: "127.0.0.1", port: await start(t, echo), method: "POST", agent: false });
  outgoing.write("body");
  outgoing.addTrailers(trailers);
  const overHttp1 = await text((await once(outgoing.end(), "response"))[0]);
  const overHttp2 = (await sendOverHttp2(await startHttp2(t, echo), { trailers })).verdict;
  for (const seen of [overHttp1, overHttp2]) {
    assert.doesNotMatch(seen, /confirmed/);
    assert.match(seen, /kept/);
  }
});

const PUBLIC = {
  "Cache-Control": "public, max-age=60",
  "Surrogate-Control": "max-age=60",
  "Set-Cookie": ["a=1", "b=2"],
};
const lines = Object.entries(PUBLIC).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));

function setEach(response) {
  for (const [name, value] of Object.entries(PUBLIC)) response.setHeader(name, value);
  response.end();
}

const WAYS = {
  setHeader: (_, response) => setEach(response),
  "writeHead with an object": (_, response) => response.writeHead(200, PUBLIC).end(),
  "writeHead with a message and a list": (_, response) => response.writeHead(200, "Fine", lines.flat()).end(),
  "writeHead with pairs": (_, response) => response.writeHead(200, lines).end(),
  Express: express().use((_, response) => response.set(PUBLIC).send("page")),
};

const caching = (headers) => ["cache-control", "surrogate-control", "set-cookie"].map((name) => headers[name]);
const PRIVATE = ["private, no-store", undefined, ["a=1", "b=2"]];

for (const [way, application] of Object.entries(WAYS)) {
  test(`a granted response is private, whatever is said by ${way}`, async (t) => {
    const port = await start(t, application);
    assert.deepEqual(caching((await send(port, { ip: IN, userAgent: BOT })).headers), PRIVATE);
    assert.deepEqual(caching((await send(port, { ip: IN })).headers), Object.values(PUBLIC));
  });
}

test("a granted response is private over HTTP/2", async (t) => {
  const session = http2.connect(`http://127.0.0.1:${await startHttp2(t, WAYS.setHeader)}`);
  const [headers] = await once(session.request({ "user-agent": BOT, "x-forwarded-for": IN }).resume(), "response");
  session.destroy();
  assert.deepEqual(caching(headers), PRIVATE);
});
