// The HTML report, in Chromium.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { program, skipUnless } from "../support/environment.mjs";
import { audit, folder, line } from "./site.mjs";

const MARKUP = `</code></td><img src=x onerror=alert(1)><script>alert(2)</script><a href="x">&lt;`;

const at = (hour) => `0${1 + Math.floor(hour / 24)}/Dec/2026:${String(hour % 24).padStart(2, "0")}:00:00`;
const each = (length, make) => Array.from({ length }, (_, number) => make(number));

const log = [
  line("192.0.2.1", "ExampleBot", at(10), `/${MARKUP.replaceAll(" ", "")}`)
    .replace(" 200 ", " 403 ")
    .repeat(30),
  ...each(20, (number) => line(`2001:db8:${number}::1`, `ExampleBot ${MARKUP}`, at(10), `/${"W".repeat(300)}`)),
  line("203.0.113.9", "OtherBot", at(47)).replace(" 200 5 ", " 200 25900000 ").repeat(25),
  line("10.0.0.1", "OtherBot", at(47)).repeat(10),
  line("203.0.113.9", `NewBot (+https://new.example/) ${MARKUP}`, at(11)).repeat(2),
  line("203.0.113.9", `\u202e${"W".repeat(900)}bot`, at(11)).repeat(2),
  ...each(12, (number) => line("203.0.113.9", `Bot${number}`, at(11))),
  `${MARKUP}\n`,
].join("");

describe("the page", { skip: skipUnless(program("chromium"), "chromium") }, () => {
  const url = pathToFileURL(join(folder, "report.html"));
  let browser;

  before(async () => {
    writeFileSync(join(folder, "robots.txt"), "User-agent: *\nDisallow: /W\nDisallow: /</code>\n");
    writeFileSync(url, audit(log, "--format", "html", "--robots", "robots.txt"));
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
    assert.equal(await page.locator("script, img, a:not(nav a), link, iframe, [onerror]").count(), 0);
    assert.equal(await page.locator("code", { hasText: MARKUP }).count(), 3);
    assert.doesNotMatch(await page.content(), /\u202e/);
    assert.deepEqual(requests, [url.href]);
  });

  test("it shows the counts, and draws them to scale", async () => {
    const page = await open({ javaScriptEnabled: false });
    assert.equal(await page.locator("h1").innerText(), "Crawlers sent 100% of 101 requests. 20 came from impostors.");
    const row = page.locator("summary", { hasText: "example.com" }).locator(".number, .tested > *");
    assert.deepEqual(await row.allInnerTexts(), ["30", "150 B", "30 confirmed", "20 refuted", "30 refused"]);

    const plot = await page.locator(".plot svg:not(.strip)").boundingBox();
    const top = Number(await page.locator(".scale span").first().innerText());
    for (const [outcome, count] of Object.entries({ confirmed: 30, refuted: 20, unconfirmed: 25, indeterminate: 10 })) {
      const { height } = await page.locator(`.plot svg:not(.strip) path.${outcome}`).boundingBox();
      assert.equal(Math.round((height / plot.height) * top), count, outcome);
    }
    // However few the impostors are, their tallest column fills their own strip.
    const [strip, impostors] = await Promise.all(
      ["svg.strip", "svg.strip path.refuted"].map((it) => page.locator(it).boundingBox()),
    );
    assert.equal(Math.round(impostors.height), Math.round(strip.height));
    assert.equal(await page.locator(".plot title").first().textContent(), "2026-12-01 10:00: 30 confirmed, 20 refuted");
    assert.match(await page.locator("figcaption").innerText(), /50 requests in the hour from 2026-12-01 10:00 UTC/);
  });

  test("the answers are on the first screen, and each link leads to a section", async () => {
    const page = await open({ viewport: { width: 1280, height: 720 } });
    for (const id of ["categories", "names", "rules"]) {
      const { y, height } = await page.locator(`#${id}`).boundingBox();
      assert.ok(y + height < 720, id);
    }
    assert.match(await page.locator("#names").innerText(), /ExampleBot 20 networks\s+20/);
    const links = await page.locator("nav a").evaluateAll((all) => all.map((link) => link.hash.slice(1)));
    assert.deepEqual(links, await page.locator("main > section[id]").evaluateAll((all) => all.map(({ id }) => id)));
    assert.equal(links.length, 10);
  });

  test("on a phone, the dates of the axis read in order and do not overlap", async () => {
    const page = await open({ viewport: { width: 360, height: 800 } });
    const labels = await page.locator(".times > span:visible").all();
    const texts = await Promise.all(labels.map((label) => label.textContent()));
    assert.ok(texts.length > 1 && texts.every((text) => /^2026-12-0\d \d\d:00$/.test(text)), `${texts}`);
    assert.deepEqual(texts, texts.toSorted());
    const boxes = await Promise.all(labels.map((label) => label.boundingBox()));
    for (const [place, box] of boxes.slice(1).entries()) assert.ok(boxes[place].x + boxes[place].width < box.x);
  });

  test("a portrait print keeps every column, and unfolds what is folded", async () => {
    // The width of A4 between its margins.
    const page = await open({ viewport: { width: 690, height: 1000 } });
    const hidden = () =>
      page
        .locator("th, td, li, .row > *, .times > *")
        .evaluateAll(
          (all) => all.filter((it) => !it.checkVisibility() || it.getBoundingClientRect().right > 690).length,
        );
    assert.ok((await hidden()) > 20);
    await page.emulateMedia({ media: "print" });
    assert.equal(await hidden(), 0);
  });

  for (const [colorScheme, width] of [
    ["light", 1200],
    ["dark", 1200],
    ["light", 320],
  ]) {
    test(`it is accessible and fits, ${colorScheme} at ${width} pixels`, async () => {
      const page = await open({ colorScheme, viewport: { width, height: 800 } });
      await page.locator("details").evaluateAll((all) => all.map((it) => it.setAttribute("open", "")));
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => globalThis.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
        [],
      );
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      const isCutOff = (it) => it.getBoundingClientRect().right > it.closest(".card").getBoundingClientRect().right;
      assert.deepEqual(
        await page.evaluate(`[...document.querySelectorAll(".card *")].filter(${isCutOff}).map((it) => it.outerHTML)`),
        [],
      );
      const [red] = (await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).match(/\d+/);
      assert.equal(red < 128, colorScheme === "dark");
    });
  }
});
