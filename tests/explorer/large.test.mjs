// Documents at the size limit.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, shared, skipWithoutShared } from "../support/environment.mjs";
import { explorerTests, head } from "./page.mjs";

const test = explorerTests();

const addresses = Array.from({ length: 12_000 }, (_, n) => `  "11.0.${n >> 7}.${(n & 127) * 2}",\n`);
const services = Array.from({ length: 4000 }, (_, n) => `[[services]]\nname = "bot${n}"\nprefix_sets = ["pool"]\n`);
const body = `${head}[[prefix_sets]]\nname = "pool"\nipv4_prefixes = [\n${addresses.join("")}]\n${services.join("")}`;
const ofSize = (size) => `#\n${body}`.padEnd(size, "#\n");

test("typing does not wait for the core, and the core is not asked for each key", {}, async (explorer) => {
  const { page } = explorer;
  const typed = "typed while the worker is busy";
  await explorer.choose(ofSize(524_288 - typed.length));
  await page.evaluate(() => {
    const send = Worker.prototype.postMessage;
    const busy = new Promise((release) => Object.assign(window, { release, calls: [] }));
    Worker.prototype.postMessage = function (call) {
      window.calls.push(call.method);
      busy.then(() => send.call(this, call));
    };
  });
  await explorer.editor.press("End");
  await page.keyboard.type(typed);
  assert.equal(await page.locator(".cm-line").first().textContent(), `#${typed}`);

  await page.evaluate(() => window.release());
  assert.match(await explorer.text("#validity"), /^Valid 4,000 services · 12,000 prefixes · over 100 problems$/);
  assert.equal(await page.evaluate(() => window.calls.filter((method) => method === "analyse").length), 2);
  await page.keyboard.type("!");
  assert.match(await explorer.text("#problems"), /larger than 524288 bytes/);
});

test("search and zoom reach what is not drawn", {}, async (explorer) => {
  await explorer.choose(ofSize(524_288));
  assert.match(await explorer.text("#senders"), /Not shown: 3,988 more services/);
  await explorer.page.getByLabel("Find a service or set").fill("BOT3999");
  assert.deepEqual(await explorer.texts(".service b"), ["bot3999"]);

  assert.equal(await explorer.test("11.0.77.200", "bot3999"), "confirmed");
  const pinned = explorer.page.locator("#map button:has(.pin)");
  while (await pinned.evaluate((button) => button.matches(".group"))) {
    await pinned.press("Enter");
    await explorer.settled();
    assert.equal(await explorer.page.locator("#map :focus").count(), 1);
  }
  await pinned.click();
  assert.equal(await explorer.selection(), '"11.0.77.200"');
  await explorer.button("Everything").click();
  assert.match(await explorer.text("#map"), /^IPv4 12,000 prefixes/);
});

test("the most expensive documents are judged, and drawn small", { skip: skipWithoutShared() }, async (explorer) => {
  const folder = scratch();
  execFileSync("python3", [shared("tools/worst-documents.py"), folder]);
  for (const name of readdirSync(folder)) {
    await explorer.choose(readFileSync(join(folder, name)));
    assert.match(await explorer.text("#validity"), name.startsWith("valid-") ? /^Valid/ : /^Invalid/, name);
    assert.ok((await explorer.page.locator("#diagrams *").count()) < 1500, name);
  }
  assert.equal(await explorer.page.getByRole("alert").count(), 0);
});
