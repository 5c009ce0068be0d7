// A reload loses nothing, also when the server is slow.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { documentOf, explorerTests } from "./page.mjs";

const test = explorerTests();

/** Serves the site, and takes half a second for the page itself. */
async function startSlowServer(site) {
  const server = createServer(async ({ url }, response) => {
    const answer = await fetch(new URL(url, site.url));
    if (url === "/") await setTimeout(500);
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.bytes());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}/`;
}

test("a reload just after typing keeps the text, though the address bar changes meanwhile", {}, async (_, site) => {
  const explorer = await site.visit({ at: await startSlowServer(site) });
  const { page } = explorer;
  await explorer.paste(documentOf("Mine", "11.0.0.0/8"));
  await page.waitForURL(/document=/);
  await explorer.editor.press("ControlOrMeta+End");
  // The reload starts with the keystroke, so the address bar is written while the reload waits for the server.
  await page.evaluate(() => addEventListener("keyup", () => location.reload()));
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("#")]);
  const reloaded = await explorer.state();
  assert.equal(reloaded.text, `${documentOf("Mine", "11.0.0.0/8")}#`);
  assert.deepEqual(await explorer.texts("#toast p"), []);

  // The address bar catches up, so it is a link to the latest text again.
  await page.waitForFunction(() => location.href !== performance.getEntriesByType("navigation")[0].name);
  const linked = await site.visit({ at: page.url() });
  assert.deepEqual(await linked.state(), reloaded);
  await Promise.all([linked.close(), explorer.close()]);
});

test("a reload keeps the converter", {}, async (explorer) => {
  const { page } = explorer;
  await explorer.choose('{"crawl": ["11.0.0.0/24"], "mail": ["12.0.0.0/24"]}', { name: "bot.json" });
  await page.getByLabel("Service names").fill("Bot");
  await page.getByLabel("Labels to select").fill("crawl");
  await page.getByLabel("exhaustive").check();
  await explorer.reload();
  assert.equal(await page.getByRole("dialog").count(), 1);
  await explorer.button("Convert", "dialog").click();
  await explorer.button(/^Bot/, "#senders").waitFor();
  assert.equal(await explorer.test("11.0.0.1", "Bot"), "confirmed");
  assert.equal(await explorer.test("12.0.0.1", "Bot"), "refuted exhaustive");
});
