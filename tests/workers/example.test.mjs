// examples/worker with its own configuration, behind a shared cache.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { root } from "../support/environment.mjs";
import { importInstalled } from "../support/package.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { BROWSER, compile, until } from "./site.mjs";

const { isVerdictName } = await importInstalled("sailcheck");

const file = (name) => join(root, "examples/worker", name);
const [GOOGLE, OPENAI, ELSEWHERE] = ["66.249.66.1", "20.171.206.1", "11.0.0.1"];

const list = (url, address) => {
  const body = JSON.stringify({ creationTime: "2026-09-01T00:00:00Z", prefixes: [{ ipv4Prefix: `${address}/32` }] });
  return { url, body, received: Date.now() };
};

const cache = `import example from ${JSON.stringify(file("index.ts"))};
  const points = [];
  export default { async fetch(request, env, context) {
    if (request.method === "POST") return Response.json(points.splice(0));
    const kept = await caches.default.match(request.url);
    if (kept) return new Response(kept.body, { status: kept.status, headers: { "x-cache": "hit" } });
    const VERDICTS = { writeDataPoint: (point) => (env.VERDICTS.writeDataPoint(point), points.push(point.blobs)) };
    const response = await example.fetch(request, { ...env, VERDICTS }, context);
    await caches.default.put(request.url, response.clone());
    return response;
  } };`;

const site = await startWorkers({
  script: cache,
  env: { VERDICTS: { type: "analytics-engine-dataset", name: "sailcheck_verdicts" } },
  outbound: () => Response.json({ Status: 3 }),
});
after(site.stop);

const config = readFileSync(file("sailcheck.toml"), "utf8").replace('"observe"', '"enforce"');
const copies = [
  list("https://developers.google.com/static/crawling/ipranges/common-crawlers.json", GOOGLE),
  list("https://openai.com/gptbot.json", OPENAI),
];
await site.kv.put("bundle", compile(config, copies).bundle);
await until(async () => (await (await site.fetch("/")).text()).includes("no-claim"));

async function visit(path, address, userAgent) {
  const response = await site.fetch(path, { headers: { "cf-connecting-ip": address, "user-agent": userAgent } });
  return `${response.status} ${response.headers.get("x-cache") ?? "miss"} ${await response.text()}`;
}

test("no visitor gets another's article", async () => {
  assert.match(await visit("/articles/1", ELSEWHERE, "Googlebot/2.1"), /^403 miss/);
  assert.match(await visit("/articles/1", GOOGLE, "Googlebot/2.1"), /^200 miss The whole/);
  assert.match(await visit("/articles/1", ELSEWHERE, BROWSER), /^200 miss The first/);
  assert.match(await visit("/articles/1", ELSEWHERE, BROWSER), /^200 hit The first/);
});

test("the rules hold, and each claim is recorded", async () => {
  await site.fetch("/", { method: "POST" });
  assert.match(await visit("/", OPENAI, "GPTBot/1.2"), /^403 .*"no-training"/);
  assert.match(await visit("/", OPENAI, "ChatGPT-User/1.0"), /^200/);
  assert.match(await visit("/api/orders", OPENAI, "ChatGPT-User/1.0"), /^403 .*"no-agents-in-checkout"/);
  assert.match(await visit("/api/orders", ELSEWHERE, BROWSER), /^200/);
  const points = await (await site.fetch("/", { method: "POST" })).json();
  assert.deepEqual(points[0], ["confirmed", "GPTBot", "ai-training", "no-training", "reject"]);
  assert.equal(points.length, 3);
});

test("the zone's rules between them name each header that CGI would turn into ours", () => {
  const rule = (name) => JSON.parse(readFileSync(file(`rulesets/${name}.json`)));
  const removed = Object.keys(rule("strip-verdict").action_parameters.headers);
  const blocked = rule("block-lookalikes").expression.match(/(?<=eq ")[^"]+/g);
  const lookalikes = [..."!#$%&'*+-.^_`|~"].map((mark) => `sailcheck${mark}verdict`);
  assert.deepEqual([...removed, ...blocked].sort(), lookalikes.sort());
  assert.ok(lookalikes.every(isVerdictName));
});
