// The HTML report, in Chromium.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { program, skipUnless } from "../support/environment.mjs";
import { audit, folder } from "./site.mjs";

const MARKUP = `</code></td><img src=x onerror=alert(1)><script>alert(2)</script><a href="x">&lt;`;

const line = (hour, address, userAgent) =>
  `${address} - - [01/Oct/2026:${hour}:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" ${JSON.stringify(userAgent)}\n`;

const log = [
  line(10, "192.0.2.1", "ExampleBot").repeat(30),
  line(10, "203.0.113.9", `ExampleBot ${MARKUP}`).repeat(10),
  line(11, "203.0.113.9", "OtherBot").repeat(20),
  line(11, "10.0.0.1", "OtherBot").repeat(5),
  line(11, "203.0.113.9", `NewBot (+https://new.example/) ${MARKUP}`).repeat(2),
  line(11, "203.0.113.9", `\u202e${"W".repeat(900)}bot`).repeat(2),
  ...Array.from({ length: 12 }, (_, number) => line(11, "203.0.113.9", `Bot${number}`)),
  `${MARKUP}\n`,
].join("");

describe("the page", { skip: skipUnless(program("chromium"), "chromium") }, () => {
  const url = pathToFileURL(join(folder, "report.html"));
  let browser;

  before(async () => {
    writeFileSync(url, audit(log, "--format", "html"));
    browser = await chromium.launch({ executablePath: program("chromium"), args: ["--disable-quic"] });
  });
  after(() => browser?.close());

  async function open(options, requests = []) {
    const page = await browser.newPage(options);
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(url.href);
    return page;
  }

  test("strangers' text stays text, and nothing is loaded, even without its content security policy", async () => {
    const requests = [];
    const page = await open({ bypassCSP: true }, requests);
    assert.equal(await page.locator("script, img, a, link, iframe, [onerror]").count(), 0);
    assert.equal(await page.locator("code", { hasText: MARKUP }).count(), 3);
    assert.doesNotMatch(await page.content(), /\u202e/);
    assert.deepEqual(requests, [url.href]);
  });

  test("it shows the counts, and draws them to scale", async () => {
    const page = await open({ javaScriptEnabled: false });
    assert.equal(await page.locator("h1").innerText(), "46.2% of 65 crawler claims confirmed");
    const counts = page.locator("tr", { hasText: "https://example.com" }).locator("td.number");
    assert.deepEqual(await counts.allInnerTexts(), ["30", "10", "0", "0", "10"]);

    const plot = await page.locator(".plot svg").boundingBox();
    const top = Number(await page.locator(".scale span").first().innerText());
    for (const [outcome, count] of Object.entries({ confirmed: 30, refuted: 10, unconfirmed: 20, indeterminate: 5 })) {
      const { height } = await page.locator(`.plot path.${outcome}`).boundingBox();
      assert.equal(Math.round((height / plot.height) * top), count, outcome);
    }
    assert.equal(await page.locator(".plot title").first().textContent(), "2026-10-01 10:00: 30 confirmed, 10 refuted");
  });

  for (const [colorScheme, width] of [
    ["light", 1200],
    ["dark", 1200],
    ["light", 360],
  ]) {
    test(`it is accessible and fits, ${colorScheme} at ${width} pixels`, async () => {
      const page = await open({ colorScheme, viewport: { width, height: 800 } });
      await page.locator("summary").click();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => globalThis.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      const [red] = (await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).match(/\d+/);
      assert.equal(red < 128, colorScheme === "dark");
    });
  }
});
