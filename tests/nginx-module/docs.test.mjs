// The example, and the pieces of it that the manual shows.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "smol-toml";
import { browser, search, startApplication } from "../proxies/news.mjs";
import { startServe } from "../proxies/servers.mjs";
import { root } from "../support/environment.mjs";
import { newsWith, skipWithoutModule, startNginx } from "./nginx.mjs";

const read = (name) => readFileSync(join(root, name), "utf8");
const [example, manual] = [read("examples/nginx-module/nginx.conf"), read("docs/platforms/nginx.md")];
const blocks = (language) =>
  [...manual.matchAll(RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, text]) => text);

test("the example has each recipe of the manual", () => {
  const words = (text) => text.trim().replaceAll(/\s+/g, " ");
  const [, ...recipes] = blocks("nginx");
  assert.equal(recipes.length, 2);
  for (const recipe of recipes) assert.ok(words(example).includes(words(recipe)), recipe);
});

test("the example", { skip: skipWithoutModule() }, async (t) => {
  const stripe = { peer: "11.0.5.9", userAgent: "Stripe/1.0 (+https://stripe.com/docs/webhooks)" };
  const site = newsWith(({ lists, rules }, folder) => {
    writeFileSync(join(folder, "stripe"), stripe.peer);
    lists.push({ origin: "example.net", services: ["Stripe"], files: ["stripe"], received: "mtime" });
    rules.push(...parse(blocks("toml")[0]).rules);
  });
  const [application, serve] = await Promise.all([startApplication(), startServe(site)]);
  t.after(() => Promise.all([application.stop(), serve.stop()]));
  const http = example
    .match(/^http \{(.*)^\}/ms)[1]
    .replace("listen 80;", "LISTEN")
    .replace("10r/s", "1r/m")
    .replace(":8080", `:${serve.port}`)
    .replaceAll(":3000", `:${application.port}`);
  const nginx = await startNginx(http);
  t.after(nginx.stop);
  await nginx.logged("took a bundle");

  await t.test("lets a granted crawler skip the rate limit that others meet", async () => {
    async function statuses(request) {
      const responses = await Promise.all(Array.from({ length: 30 }, () => nginx.ask(request)));
      return [...new Set(responses.map(({ status }) => status))].sort();
    }
    assert.deepEqual(await statuses({ ...search, path: "/articles/1" }), [200]);
    assert.deepEqual(await statuses({ ...search, path: "/" }), [200, 429]);
    assert.deepEqual(await statuses({ ...browser, path: "/articles/1" }), [200, 429]);
  });

  await t.test("keeps a path for one sender", async () => {
    const status = async (who, path = "/webhooks/stripe") => (await nginx.ask({ ...who, method: "POST", path })).status;
    assert.equal(await status(stripe), 200);
    for (const who of [browser, search, { ...stripe, peer: browser.peer }]) assert.equal(await status(who), 403);
    for (const path of ["/x/../webhooks/stripe", "/webhooks%2Fstripe", "/articles/..%2Fwebhooks/stripe"]) {
      for (const who of [browser, search]) assert.equal(await status(who, path), 403, path);
    }
  });
});
