// Nothing of the user's is lost, nothing of an example lingers, and "now" moves.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { documentOf, explorerTests } from "./page.mjs";

const test = explorerTests();

const mine = documentOf("Mine", "11.0.0.0/8");
const next = (...prefixes) => documentOf("Mine", ...prefixes).replace("09-02", "09-03");
const expiring = (text, time) => text.replace("expires_after = 86400", `expires = ${time}`);

/** An edit that refutes addresses of the opened document, with an origin, an impostor and a time. */
async function work(explorer) {
  await explorer.choose(mine);
  await explorer.paste(next("11.0.0.0/9"));
  await explorer.page.getByLabel("Origin").fill("https://mine.example");
  await explorer.test("12.0.0.1", "Mine/1.0");
  await explorer.page.getByLabel("Time").fill("50");
  return explorer.state();
}

async function assertComparedWithOpened(explorer) {
  await explorer.tab("Compare versions");
  assert.deepEqual(await explorer.texts(".changes li"), ["Mineconfirmed becomes refuted11.128.0.0/9"]);
}

test("opening a file keeps the user's request, and Undo brings back all that it replaced", {}, async (explorer) => {
  const before = await work(explorer);
  await explorer.choose(documentOf("Mine", "13.0.0.0/8"), { name: "other.toml" });
  const after = await explorer.state();
  assert.deepEqual([after.request, after.outcome], [["12.0.0.1", "Mine/1.0", "0"], "refuted exhaustive"]);
  assert.match(await explorer.text("#toast p"), /^other.toml replaced your document/);

  await explorer.button("Undo").click();
  assert.deepEqual(await explorer.state(), before);
  await explorer.button("Redo").click();
  assert.deepEqual(await explorer.state(), after);
  await explorer.editor.press("ControlOrMeta+z");
  assert.deepEqual(await explorer.state(), before);
  await assertComparedWithOpened(explorer);
});

test("one Undo leads back from any number of arrow keys on Examples", {}, async (explorer) => {
  const before = await work(explorer);
  for (let press = 0; press < 4; press++) await explorer.page.getByLabel("Examples").press("ArrowDown");
  assert.match((await explorer.state()).text, /ExampleBot/);
  await explorer.button("Bring it back").click();
  assert.deepEqual(await explorer.state(), before);
  await assertComparedWithOpened(explorer);
});

test("a sample or a link replaces the user's request only with a way back", {}, async (explorer, site) => {
  const before = await work(explorer);
  await explorer.button("confirmed", "#samples").click();
  assert.equal(await explorer.outcome(), "confirmed");
  await explorer.button("Bring it back").click();
  assert.deepEqual(await explorer.state(), before);

  const other = await site.visit();
  await other.button("Copy link").click();
  await other.page.waitForURL(/document=/);
  await explorer.page.goto("about:blank");
  await explorer.page.goto(other.page.url());
  assert.deepEqual(await explorer.state(), await other.state());
  await explorer.button("Bring it back").click();
  assert.deepEqual(await explorer.state(), before);
  await other.close();
});

test("an old version that the user chose stays", {}, async (explorer) => {
  await explorer.tab("Compare versions");
  await explorer.choose(mine, { button: explorer.button("Choose a file", "#old") });
  await explorer.tab("Diagrams");
  await explorer.choose(next("11.0.0.0/9"));
  await assertComparedWithOpened(explorer);
});

test("a reload keeps the last keys, the old version and the history", {}, async (explorer) => {
  const before = await work(explorer);
  await explorer.editor.press("ControlOrMeta+End");
  // The address bar is left behind, however slow this machine is.
  await explorer.page.evaluate(() => Object.assign(history, { replaceState() {} }) && undefined);
  await explorer.page.keyboard.insertText("# last keys");
  await explorer.reload();
  assert.deepEqual(await explorer.state(), {
    ...before,
    text: `${before.text}# last keys`,
    request: before.request.with(2, "0"),
  });
  await explorer.button("Undo").click();
  assert.deepEqual(await explorer.state(), before);
  await assertComparedWithOpened(explorer);
});

const noise = (outputLength) => createHash("shake256", { outputLength }).digest();

test("a reload keeps a text that is too large for a link, or else asks first", {}, async (explorer) => {
  const { page } = explorer;
  const large = noise(2_000_000);
  await explorer.choose(large);
  await explorer.reload();
  assert.ok(large.equals(await explorer.download()));

  await explorer.choose(noise(4_100_000));
  await page.getByText("too large to survive a reload").waitFor();
  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).dismiss();
});

test("nothing of an example outlasts it", {}, async (explorer) => {
  const text = documentOf("Mine", "192.0.2.0/24");
  const retype = async () => {
    await explorer.editor.press("ControlOrMeta+a");
    await explorer.editor.press("Delete");
    await explorer.paste(text);
  };
  for (const give of [() => explorer.choose(text), () => explorer.paste(text), retype]) {
    await explorer.example("A move to new ranges");
    await explorer.button("refuted", "#samples").click();
    await give();
    const { origin, exampleMode, request, tab } = await explorer.state();
    assert.deepEqual([origin, exampleMode, request.slice(0, 2), tab], ["", false, ["", ""], "Diagrams"]);
    assert.match(await explorer.text("#validity"), /^Invalid 1 error/);
  }
  await explorer.page.getByLabel("Example mode").check();
  assert.doesNotMatch(await explorer.text("#tester"), /example\.com/);
  await explorer.tab("Compare versions");
  assert.match(await explorer.text("#changes"), /No verdict changes: the two texts are the same/);
});

test("an example is still one in a link, and what the user set is not the example's", {}, async (explorer, site) => {
  await explorer.page.getByLabel("Origin").fill("https://mine.example");
  await explorer.page.waitForURL(/mine.example/);
  const linked = await site.visit({ at: explorer.page.url() });
  await linked.paste(mine);
  const { origin, exampleMode, request } = await linked.state();
  assert.deepEqual([origin, exampleMode, request[1]], ["https://mine.example", false, "Mine/1.0"]);
  await linked.close();
});

const now = "2026-12-01T12:00:10Z";

test("a document expires in an open tab", { now }, async (explorer) => {
  await explorer.paste(expiring(mine, "2026-12-01T12:00:40Z"));
  assert.equal(await explorer.test("11.0.0.1", "Mine"), "confirmed");
  // Within the same minute, and with no event but the passing of time.
  await explorer.page.clock.setFixedTime("2026-12-01T12:00:40Z");
  await explorer.page.locator("#validity", { hasText: "Expired" }).waitFor();
  assert.equal(await explorer.outcome(), "indeterminate expired");
  assert.equal(await explorer.page.locator("#validity .pill").getAttribute("data-outcome"), "refuted");
  assert.match(await explorer.text("#problems"), /such as 2026-12-15T00:00:00Z/);
});

test("the comparison follows the clock, and says all that diff says", { now }, async (explorer) => {
  await explorer.choose(mine);
  await explorer.paste(next("12.0.0.0/8").replace("86400", "3600"));
  await explorer.tab("Compare versions");
  assert.deepEqual(await explorer.texts(".remark, .advice strong"), [
    "2 verdict changes.",
    "A copy received now expires 1 Dec 2026, 13:01 UTC, instead of 2 Dec 2026, 12:01 UTC.",
    "Move your traffic first",
    "New addresses are safe from 2 Dec 2026, 12:01 UTC",
  ]);
  await explorer.wake("2026-12-03T08:00:30Z");
  assert.match(await explorer.text(".wait"), /^New addresses are safe from 4 Dec 2026, 08:01 UTC/);

  const old = expiring(mine, "2026-12-03T08:00:45.5Z");
  await explorer.choose(old, { button: explorer.button("Choose a file", "#old") });
  assert.match(await explorer.text(".wait"), /^New addresses are safe from 3 Dec 2026, 08:00:46 UTC/);
  await explorer.wake("2026-12-03T08:01:00Z");
  assert.equal((await explorer.texts(".advice strong")).at(-1), "New addresses are safe at once");
});

test("a moved clock ends with its request or its text", { now }, async (explorer) => {
  const { page } = explorer;
  const expired = (name) => expiring(documentOf(name, "11.0.0.0/8"), "2026-09-09T14:00:00Z");
  await explorer.paste(expired("Mine"));
  await explorer.test("11.0.0.1", "Mine Other");
  for (const change of [
    () => page.locator("#address").fill("11.0.0.2"),
    () => page.getByLabel("User-Agent").fill("Other Mine"),
    () => explorer.paste(expired("Other")),
    () => explorer.choose(expired("Mine")),
    () => explorer.editor.press("ControlOrMeta+End").then(() => page.keyboard.press("#")),
  ]) {
    await page.getByLabel("Time").fill("50");
    assert.equal(await explorer.outcome(), "confirmed");
    await change();
    assert.equal(await explorer.outcome(), "indeterminate expired", String(change));
  }
});

test("the origin and the example mode stay with their document", {}, async (explorer) => {
  const settings = async () => {
    const { origin, exampleMode } = await explorer.state();
    return [origin, exampleMode];
  };
  const cut = async () => {
    await explorer.editor.press("ControlOrMeta+a");
    await explorer.editor.press("Delete");
  };
  for (const give of [
    (text) => explorer.paste(text),
    (text) => explorer.choose(text),
    (text) => cut().then(() => explorer.paste(text)),
  ]) {
    await explorer.paste(mine);
    await explorer.page.getByLabel("Origin").fill("https://mine.example");
    await explorer.page.getByLabel("Example mode").check();
    await give(next("11.0.0.0/9"));
    assert.deepEqual(await settings(), ["https://mine.example", true]);
    await give(documentOf("Other", "12.0.0.0/8"));
    assert.deepEqual(await settings(), ["", false]);
  }
});
