// The main paths in the machine's own Firefox, over WebDriver BiDi.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { program, scratch, skipUnless } from "../support/environment.mjs";
import { documentOf, serve } from "./page.mjs";

const executablePath = ["firefox-esr", "firefox"].map(program).find(Boolean);

/** It resolves no name, and what is not for loopback goes to a proxy that hangs up. */
async function launch() {
  const proxy = createServer((socket) => socket.destroy());
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const extraPrefsFirefox = {
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.proxy.type": 1,
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": proxy.address().port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": proxy.address().port,
  };
  const options = {
    executablePath,
    extraPrefsFirefox,
    defaultViewport: { width: 1440, height: 900 },
    timeout: 120_000,
  };
  return { ...(await serve()), browser: await puppeteer.launch({ browser: "firefox", ...options }) };
}

let started;
after(async () => {
  const { browser, server } = (await started) ?? {};
  await browser?.close();
  server?.kill();
});

function firefoxTest(name, body) {
  test(name, { skip: skipUnless(executablePath, "Firefox") }, async () => {
    started ??= launch();
    const { browser, url } = await started;
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.setDefaultTimeout(20_000);
    await page.goto(url);
    await shows(page, "#outcome", "refuted");
    await body(page);
    assert.deepEqual(errors, []);
    await page.close();
  });
}

/** Waits until the page is at rest and has that text there. */
async function shows(page, selector, text) {
  const has = (selector, text) => document.querySelector(`[aria-busy="false"] ${selector}`)?.textContent.includes(text);
  await page.waitForFunction(has, { polling: 50 }, selector, text);
}

async function stateOf(page) {
  await page.waitForSelector('main[aria-busy="false"]');
  return page.evaluate(() => ({
    text: document.querySelector("#editor").shadowRoot.querySelector(".cm-content").textContent,
    fields: ["origin", "address", "user-agent"].map((id) => document.getElementById(id).value),
    exampleMode: document.querySelector("#example").checked,
    outcome: document.querySelector("#outcome strong").textContent,
  }));
}

async function open(page, content, name = "sail.toml") {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  await (await page.$("#file")).uploadFile(path);
}

async function control(page, key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

async function retype(page, selector, text) {
  await page.click(selector);
  await control(page, "a");
  await page.keyboard.type(text);
}

const mine = documentOf("Mine", "11.0.0.0/8");

firefoxTest("a file is opened, tested, edited and compared, and all of it outlasts a reload", async (page) => {
  await retype(page, "#address", "12.0.0.1");
  await retype(page, "#user-agent", "Mine/1.0");
  await open(page, mine);
  await shows(page, "#senders", "Mine");
  const opened = await stateOf(page);
  assert.deepEqual([opened.fields, opened.exampleMode], [["", "12.0.0.1", "Mine/1.0"], false]);
  assert.equal(opened.outcome, "refuted");

  await page.click("#editor >>> .cm-content");
  await control(page, "End");
  await page.evaluate(() => Object.assign(history, { replaceState() {} }) && undefined);
  await page.keyboard.type('ipv6_prefixes = ["2600::/32"]');
  await page.reload();
  await shows(page, "#map", "2600::/32");
  await page.click("#comparison-tab");
  await shows(page, ".wait", "New addresses are safe from");

  while ((await stateOf(page)).text.length > opened.text.length) await control(page, "z");
  assert.deepEqual(await stateOf(page), opened);
});

firefoxTest("Undo leads back from an example, and a link carries the work", async (page) => {
  await open(page, mine);
  await shows(page, "#senders", "Mine");
  await retype(page, "#address", "11.0.0.9");
  const before = await stateOf(page);
  await page.focus("#examples");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await shows(page, "#senders", "ExampleBot");
  await page.click("#undo");
  assert.deepEqual(await stateOf(page), before);

  const link = await page.waitForFunction(() => location.hash.includes("11.0.0.9") && location.href, { polling: 50 });
  const other = await page.browser().newPage();
  await other.goto(await link.jsonValue());
  assert.deepEqual(await stateOf(other), before);
  await other.close();
});

firefoxTest("a list is converted, and a document expires in an open tab", async (page) => {
  await open(page, "11.0.0.0/24\n", "ranges.txt");
  await page.waitForSelector("#converter[open]");
  await page.keyboard.type("Listed\n");
  await shows(page, "#outcome", "This is Listed");

  const expires = new Date(Date.now() + 86_400_000);
  await open(page, mine.replace("expires_after = 86400", `expires = ${expires.toISOString()}`));
  await shows(page, "#outcome", "This is Mine");
  await page.evaluate((later) => Object.assign(Date, { now: () => later }) && undefined, Number(expires));
  await shows(page, "#validity", "Expired");
  assert.equal((await stateOf(page)).outcome, "indeterminate");
});
