// The built explorer in Chromium, served by the server of `make explorer`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { program, root, skipUnless } from "../support/environment.mjs";

export const built = join(root, "dist/explorer");
const browserPath = ["chromium", "chromium-browser", "google-chrome"].map(program).find(Boolean);
export const skip = skipUnless(browserPath, "Chromium");

export const head = `schema = "draft-kelley-webbotauth-sail-00"
modified = 2026-09-02T14:00:00Z
expires_after = 86400
`;

/** A document with one exhaustive service. */
export const documentOf = (name, ...prefixes) =>
  `${head}[[services]]\nname = "${name}"\nexhaustive = true\nipv4_prefixes = ${JSON.stringify(prefixes)}\n`;

/**
 * Gives a file its `test`, whose body gets a fresh page and the site. The options are `skip` and those of `visit`.
 * A test fails if the console has an error at its end.
 */
export function explorerTests() {
  let started;
  after(async () => (await started)?.stop());
  return (name, { skip: skipThis, ...options }, body) =>
    test(name, { skip: skipThis || skip }, async (context) => {
      started ??= start();
      const site = await started;
      const explorer = await site.visit(options);
      context.after(() => explorer.page.context().close());
      await body(explorer, site);
      assert.deepEqual(explorer.errors, []);
    });
}

export async function serve() {
  const script = join(root, "js/explorer/scripts/serve.ts");
  const server = spawn(process.execPath, [script, built], { stdio: ["ignore", "pipe", "inherit"] });
  process.once("exit", () => server.kill());
  const [announcement] = await once(server.stdout, "data");
  return { server, url: String(announcement).match(/http:\S+/)[0] };
}

/** Starts the server and the browser. No name resolves, so nothing can leave this machine. */
export async function start() {
  const { server, url } = await serve();
  const args = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--disable-gpu",
  ];
  const browser = await chromium.launch({ executablePath: browserPath, args });
  return {
    url,
    browser,
    /** The options are Playwright's for a context, `at` for another URL, and `now` for a clock that the test sets. */
    async visit({ at = url, now, ...options } = {}) {
      const context = await browser.newContext({
        viewport: { width: 1440, height: 900 },
        reducedMotion: "reduce",
        ...options,
      });
      context.setDefaultTimeout(20_000);
      const explorer = new Explorer(await context.newPage());
      if (now) await explorer.page.clock.setFixedTime(now);
      await explorer.page.goto(at);
      await explorer.settled();
      return explorer;
    },
    async stop() {
      await browser.close();
      server.kill();
    },
  };
}

class Explorer {
  /** All that the console reports as an error, including violations of the policy. */
  errors = [];
  requests = [];

  constructor(page) {
    this.page = page;
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.context().on("request", (request) => this.requests.push(request.url()));
  }

  async settled() {
    await this.page.locator('main[aria-busy="false"]').waitFor();
  }

  async close() {
    await this.page.context().close();
    assert.deepEqual(this.errors, []);
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  /** Sets the clock, as when a machine wakes, and waits until the page has noticed. */
  async wake(time) {
    const before = await this.text("#moment");
    await this.page.clock.setFixedTime(time);
    await this.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await this.page.locator("#moment", { hasNotText: before }).waitFor();
    await this.settled();
  }

  async tab(name) {
    await this.page.getByRole("tab", { name }).click();
    await this.settled();
  }

  /** All that the user can set, as the page shows it. */
  async state() {
    await this.settled();
    const value = (id) => this.page.locator(`#${id}`).inputValue();
    return {
      text: (await this.texts("#editor .cm-line")).join("\n"),
      origin: await value("origin"),
      exampleMode: await this.page.getByLabel("Example mode").isChecked(),
      request: [await value("address"), await value("user-agent"), await value("time")],
      tab: await this.text('[role="tab"][aria-selected="true"]'),
      outcome: await this.outcome(),
    };
  }

  get editor() {
    return this.page.getByRole("textbox", { name: "SAIL document" });
  }

  button(name, within = "body") {
    return this.page.locator(within).getByRole("button", { name });
  }

  async text(selector) {
    await this.settled();
    return (await this.page.locator(selector).innerText()).replaceAll(/\s+/g, " ");
  }

  async texts(selector) {
    await this.settled();
    return this.page.locator(selector).allTextContents();
  }

  /** Chooses a file through a button, and waits until the page has read it. */
  async choose(content, { button = this.button("Open"), name = "sail.toml" } = {}) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), button.click()]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
    await this.page.waitForFunction((input) => input.value === "", chooser.element());
    await this.settled();
  }

  async paste(text) {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, text);
    await this.settled();
  }

  /** A double click whose second click comes after the first one has made `result` appear. */
  async slowDoubleClick(button, result) {
    await button.click();
    await result.waitFor();
    await this.page.mouse.down({ clickCount: 2 });
    await this.page.mouse.up({ clickCount: 2 });
    await this.page.waitForTimeout(300);
  }

  async download() {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button("Download").click()]);
    return readFileSync(await download.path());
  }

  async example(label) {
    await this.page.getByLabel("Examples").selectOption({ label });
    await this.settled();
  }

  /** The outcome and its reasons. */
  async test(address, userAgent) {
    await this.page.locator("#address").fill(address);
    await this.page.getByLabel("User-Agent").fill(userAgent);
    return this.outcome();
  }

  async outcome() {
    await this.settled();
    return this.page.getByRole("status").locator("p").first().textContent();
  }

  /** What is selected once the editor has the focus. */
  async selection() {
    await this.editor.focus();
    const selected = () => String(document.querySelector("#editor").shadowRoot.getSelection());
    return (await this.page.waitForFunction(selected)).jsonValue();
  }
}
