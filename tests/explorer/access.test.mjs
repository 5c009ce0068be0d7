// The page works for everyone, and wherever it is hosted.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import axe from "axe-core";
import { built, explorerTests } from "./page.mjs";

const test = explorerTests();

async function assertAccessible(explorer, state) {
  await explorer.settled();
  await explorer.page.evaluate(axe.source);
  const { violations } = await explorer.page.evaluate(() => axe.run({ preload: false, resultTypes: ["violations"] }));
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, [], state);
}

const phone = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

for (const [name, options] of Object.entries({ light: {}, "dark, on a phone": { colorScheme: "dark", ...phone } })) {
  test(`axe finds no fault, and nothing overflows: ${name}`, options, async (explorer) => {
    const check = async (state) => {
      await assertAccessible(explorer, state);
      const { width } = explorer.page.viewportSize();
      assert.equal(await explorer.page.evaluate(() => document.documentElement.scrollWidth), width, state);
    };
    await explorer.example("Prefixes within prefixes");
    await explorer.test("198.51.100.130", `LibraryBot/1.0 (like LabCrawler) ${"x".repeat(300)}`);
    await check("diagrams");
    await explorer.editor.press("x");
    await check("an invalid document");
    await explorer.example("A move to new ranges");
    await check("a comparison");
    await explorer.button("Convert a list").click();
    await check("the converter");
  });
}

test("it works by keyboard", {}, async (explorer) => {
  const { page } = explorer;
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((element) => element.matches(":focus"))); presses++) {
      assert.ok(presses < 30, `Tab does not reach ${target}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo(explorer.editor);
  await tabTo(page.getByLabel("IP address"));
  await page.keyboard.type("192.0.2.1");
  assert.equal(await explorer.outcome(), "confirmed");
  await tabTo(page.getByLabel("Time"));
  await page.keyboard.press("End");
  assert.equal(await explorer.outcome(), "indeterminate expired");

  await tabTo(page.getByRole("tab", { name: "Diagrams" }));
  await page.keyboard.press("ArrowRight");
  assert.match(await explorer.text("#changes"), /No verdict changes/);
  await page.keyboard.press("ArrowLeft");
  await tabTo(explorer.button(/^Harbour-Preview/, "#senders"));
  assert.deepEqual(await explorer.texts(".node.lit b"), ["Harbour-Preview", "previews"]);
  await page.keyboard.press("Enter");
  assert.equal(await page.locator("#senders :focus").count(), 1, "the focus stays in the diagram");
  assert.equal(await explorer.selection(), '"Harbour-Preview"');
});

test("on a phone, a selection leaves the page where it is until asked", phone, async (explorer) => {
  const block = explorer.button(/^2001:db8:100::\/40/, "#map");
  await block.tap();
  assert.match(await explorer.text("#toast p"), /^Selected in line 10/);
  await explorer.button("Show", "#toast").tap();
  await explorer.page.waitForFunction(() => document.querySelector("#editor").getBoundingClientRect().bottom > 100);
  assert.equal(await explorer.selection(), '"2001:db8:100::/40"');
});

test("the policy stands in a header and in the page, and has effect", {}, async (explorer, site) => {
  const header = (await fetch(site.url)).headers.get("content-security-policy");
  const meta = await explorer.page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  assert.ok(header.startsWith(meta));
  assert.match(meta, /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self';/);
  assert.doesNotMatch(header, /unsafe-inline|'unsafe-eval|data:|blob:/);
  // The header and the tag each refuse it.
  const refused = explorer.page.waitForEvent("console", () => explorer.errors.length === 2);
  const ran = await explorer.page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    return window.ran;
  });
  assert.equal(ran, undefined);
  await refused;
  for (const error of explorer.errors.splice(0)) assert.match(error, /inline script violates/);
  assert.equal((await fetch(`${site.url}..%2f..%2fMakefile`)).status, 404);
});

test("it works under any path of a plain host, and asks only for its own files", {}, async (_, site) => {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
  const host = createServer(({ url }, response) => {
    const file = join(built, url.endsWith("/") ? "index.html" : basename(url));
    if (!url.startsWith("/tools/a%20b/") || !existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": types[extname(file)] ?? "application/octet-stream" });
    response.end(readFileSync(file));
  });
  await once(host.listen(0, "127.0.0.1").unref(), "listening");
  const at = `http://127.0.0.1:${host.address().port}/tools/a%20b/`;
  const explorer = await site.visit({ at });
  assert.equal(await explorer.test("192.0.2.1", "HarbourBot"), "confirmed");
  assert.ok(explorer.requests.includes(`${at}explorer.wasm`));
  assert.deepEqual(
    explorer.requests.filter((url) => !url.startsWith(at)),
    [],
  );

  await explorer.page.context().route("**/explorer.wasm", (route) => route.fulfill({ status: 404 }));
  await explorer.page.reload();
  assert.match(await explorer.text("#failure"), /explorer.wasm returned status 404/);
  await explorer.page.context().close();
});
