// Where documents come from: files, lists and links.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { documentOf, explorerTests } from "./page.mjs";

const test = explorerTests();
const MiB = 1024 * 1024;

test("a dropped file replaces the document, and undo brings that back", {}, async (explorer) => {
  await explorer.editor.evaluate(
    (editor, text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "sail"));
      editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true, composed: true }));
    },
    documentOf("Dropped", "11.0.0.0/8"),
  );
  await explorer.button(/^Dropped/, "#senders").waitFor();
  assert.equal(String(await explorer.download()), documentOf("Dropped", "11.0.0.0/8"));
  await explorer.editor.press("ControlOrMeta+z");
  assert.match(await explorer.text("#senders"), /HarbourBot/);
});

test("a list is converted, or its fault is shown", {}, async (explorer) => {
  const { page } = explorer;
  const convert = () => explorer.button("Convert", "dialog").click();
  await explorer.choose('{"prefixes": [{"ipv4Prefix": "11.0.0.0/33"}]}', { name: "bot.json" });
  await page.getByLabel("Service names").fill("My/Bot");
  await convert();
  assert.match(await explorer.text("#converter-faults li.error"), /11.0.0.0\/33.*Line 1/);

  await page.getByLabel("List", { exact: true }).fill("11.0.0.0/24\n10.0.0.0/8\n2600::/32\n");
  await page.getByLabel("Service names").fill("My/Bot");
  await convert();
  assert.match(await explorer.text("#converter-faults .failure"), /My\/Bot is not a valid service name/);

  await page.getByLabel("Service names").fill("MyBot, Other");
  await page.getByLabel("exhaustive").check();
  await convert();
  assert.match(await explorer.text("#notice .notice"), /1 warning.*10.0.0.0\/8/);
  assert.match(await explorer.text("#validity"), /^Valid 2 services · 2 prefixes/);
  assert.equal(await explorer.test("11.0.1.0", "Other"), "refuted exhaustive");
});

test("the converter selects by label, and keeps services apart", {}, async (explorer) => {
  const { page } = explorer;
  const convert = () => explorer.button("Convert", "dialog").click();
  await explorer.choose('{"Paris, FR": ["11.0.0.0/24"], "mail": ["12.0.0.0/24"]}', { name: "bot.json" });
  await page.getByLabel("Service names").fill("Bot, Mailer=mail");
  await convert();
  assert.match(await explorer.text("#converter-faults li.error"), /select.*Paris, FR/);

  await page.getByLabel("Labels to select").fill("paris, fr\n");
  await convert();
  await explorer.button(/^Mailer/, "#senders").waitFor();
  assert.equal(await explorer.test("11.0.0.1", "Bot"), "confirmed");
  assert.equal(await explorer.test("12.0.0.1", "Bot"), "unconfirmed");
  assert.equal(await explorer.test("12.0.0.1", "Mailer"), "confirmed");
});

test("a link carries the state", { permissions: ["clipboard-read", "clipboard-write"] }, async (explorer, site) => {
  const text = `# Zürich 😀\n${documentOf("A", "11.0.0.0/8")}`;
  await explorer.paste(text);
  await explorer.page.getByLabel("Origin").fill("https://a.example");
  await explorer.paste(text.replace("/8", "/9"));
  await explorer.test("11.0.0.1", "A/1 + & #");
  await explorer.page.getByLabel("Time").fill("50");
  await explorer.page.getByRole("tab", { name: "Compare versions" }).click();
  await explorer.button("Copy link").click();
  await explorer.page.getByText("Link copied").waitFor();
  const link = await explorer.page.evaluate(() => navigator.clipboard.readText());
  assert.equal(link.split("#")[0], site.url);

  const linked = await site.visit({ at: link });
  assert.equal(String(await linked.download()), text.replace("/8", "/9"));
  assert.equal(await linked.text(".claims"), "A/1 + & #");
  assert.match(await linked.text("#outcome"), /^confirmed.*https:\/\/a.example/);
  assert.match(await linked.text("#moment"), /^in 12 hours/);
  assert.match(await linked.text("#changes"), /confirmed becomes refuted 11.128.0.0\/9/);
  assert.deepEqual(
    linked.requests.filter((url) => !url.startsWith(site.url)),
    [],
  );
  await linked.close();
});

test("a link of format 1 opens, and a bad one says why not", {}, async (explorer, site) => {
  const packed = (text) => deflateSync(text).toString("base64url");
  const follow = async (fragment, expected) => {
    await explorer.page.goto(site.url + fragment);
    await explorer.page.getByText(expected).first().waitFor();
  };
  const document = packed(documentOf("Linked", "11.0.0.0/8"));
  await follow(`#v=1&origin=example.net&address=12.0.0.1&agent=Linked&document=${document}`, "This is not Linked");
  await follow(`#v=1&document=${document.slice(0, -9)}`, "damaged or cut short");
  await follow(`#v=2&document=${document}`, "a later release");
  await follow(`#v=1&document=${packed("#".repeat(4 * MiB + 1))}`, "larger than 4 MiB");
  assert.match(await explorer.text("#senders"), /Linked/, "the document stays");
  await follow(`#v=1&document=${packed(`${"#".repeat(63)}\n`.repeat(MiB / 16))}`, "larger than 524288 bytes");
});

test("a file opens up to 4 MiB", {}, async (explorer) => {
  const largest = `${"#".repeat(63)}\n`.repeat(MiB / 16);
  await explorer.choose(`${largest}#`);
  assert.match(await explorer.text("#toast p"), /sail.toml is too large/);
  assert.match(await explorer.text("#validity"), /^Valid/);
  await explorer.choose(largest);
  assert.match(await explorer.text("#problems"), /larger than 524288 bytes/);
});

test("a link holds up to two million characters", {}, async (explorer) => {
  // Such bytes do not compress, and take four characters for every three.
  const noise = (outputLength) => createHash("shake256", { outputLength }).digest();
  for (const [size, fits] of [
    [1_500_000, false],
    [1_498_000, true],
  ]) {
    await explorer.choose(noise(size));
    await explorer.button("Copy link").click();
    await explorer.page.getByText(fits ? /Link copied|from its address bar/ : "too large for a link").waitFor();
    assert.equal(await explorer.page.evaluate(() => location.hash.length > 1_990_000), fits);
  }
});

test("a list that is opened or pasted is offered for conversion, each time afresh", {}, async (explorer) => {
  const { page } = explorer;
  const [names, exhaustive] = [page.getByLabel("Service names"), page.getByLabel("exhaustive")];
  const assertBlank = async () =>
    assert.deepEqual([await names.inputValue(), await exhaustive.isChecked()], ["", false]);
  const before = await explorer.state();
  await explorer.choose("# Ours\r\n11.0.0.0/24\r\n", { name: "ranges.txt" });
  await names.fill("First");
  await exhaustive.check();
  await explorer.button("Cancel").click();
  assert.deepEqual(await explorer.state(), before);

  await explorer.choose("52.10.21.7/8\n192.0.2.0/24\n", { name: "ranges" });
  await assertBlank();
  await names.fill("Second");
  await exhaustive.check();
  await explorer.button("Convert", "dialog").click();
  const warnings = await explorer.text("#notice .notice");
  assert.match(warnings, /192.0.2.0\/24 overlaps/, "the example's mode does not count");
  assert.match(warnings, /counts as all of 52.0.0.0\/8/);

  await explorer.paste('{"prefixes": [\n{"ipv4Prefix": "12.0.0.0/24"}]}');
  assert.match(await explorer.text("#problems"), /^This is an address list/);
  await explorer.button("Convert it").click();
  await assertBlank();
  await names.fill("Third");
  await explorer.button("Convert", "dialog").click();
  await explorer.button(/^Third/, "#senders").waitFor();
  assert.equal(await explorer.test("12.0.1.0", "Third"), "unconfirmed");
});

test("a double click on Convert converts once", {}, async (explorer) => {
  const before = await explorer.state();
  await explorer.choose("11.0.0.0/24\n", { name: "ranges.txt" });
  await explorer.page.getByLabel("Service names").fill("Once");
  // Both clicks come before the worker's answer.
  await explorer.button("Convert", "dialog").evaluate((button) => [button.click(), button.click()]);
  await explorer.button(/^Once/, "#senders").waitFor();
  await explorer.settled();
  await explorer.button("Undo").click();
  assert.deepEqual(await explorer.state(), before);

  // The second click comes after the dialog has closed, and must not reach what was below it.
  await explorer.button("Convert a list").click();
  await explorer.page.evaluate(() =>
    document.querySelector("main").addEventListener("click", () => console.error("hit")),
  );
  await explorer.slowDoubleClick(explorer.button("Convert", "dialog"), explorer.button(/^Once/, "#senders"));
});

test("the converter's settings stay with their list", {}, async (explorer) => {
  const { page } = explorer;
  const fields = ["Service names", "Labels to select"].map((label) => page.getByLabel(label));
  const [list, exhaustive] = [page.getByLabel("List", { exact: true }), page.getByLabel("exhaustive")];
  const settings = async () => [
    ...(await Promise.all(fields.map((f) => f.inputValue()))),
    await exhaustive.isChecked(),
  ];
  const fillIn = async () => {
    for (const field of fields) await field.fill("First");
    await exhaustive.check();
  };
  await explorer.button("Convert a list").click();
  await fillIn();
  await list.fill("11.0.0.0/24\n");
  await list.pressSequentially("11.0.1.0/24");
  assert.deepEqual(await settings(), ["First", "First", true], "typed ahead of the list, and kept through an edit");
  await list.fill("12.0.0.0/24\n");
  assert.deepEqual(await settings(), ["", "", false]);

  await fillIn();
  await page.keyboard.press("Escape");
  await explorer.choose(documentOf("Other", "13.0.0.0/8"));
  await explorer.button("Convert a list").click();
  assert.deepEqual([await list.inputValue(), ...(await settings())], ["", "", "", false]);
});

test("the converter has its own example mode", {}, async (explorer) => {
  const { page } = explorer;
  await explorer.paste(documentOf("Mine", "192.0.2.0/24"));
  await page.getByLabel("Example mode").check();
  for (const [isKept, validity] of [
    [false, /^Valid 1 service · 1 prefix/],
    [true, /^Valid example 1 service · 2 prefixes/],
  ]) {
    await explorer.choose("11.0.0.0/24\n192.0.2.0/24\n", { name: "ranges.txt" });
    await page.getByLabel("Service names").fill(`Kept-${isKept}`);
    if (isKept) await page.getByLabel("Keep documentation prefixes").check();
    await explorer.button("Convert", "dialog").click();
    await explorer.button(`Kept-${isKept}`, "#senders").waitFor();
    assert.match(await explorer.text("#validity"), validity);
  }
});
