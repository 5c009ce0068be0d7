// Documents are explored and tested from start to end.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { shared, skipWithoutShared } from "../support/environment.mjs";
import { documentOf, explorerTests, head } from "./page.mjs";

const test = explorerTests();
const skip = skipWithoutShared();

test("the real document", { skip }, async (explorer) => {
  const { page } = explorer;
  const file = readFileSync(shared("data/sail/claude.com.toml"));
  await page.getByLabel("Example mode").uncheck();
  await page.getByLabel("Origin").fill("Claude.com");
  await explorer.choose(file);
  assert.match(await explorer.text("#validity"), /^Valid 1 service · 10 prefixes/);
  assert.equal(await explorer.outcome(), "confirmed", "the request follows the document");

  await explorer.button(/^agentic-browser-use exclusive/, "#senders").click();
  assert.equal(await explorer.selection(), '"agentic-browser-use"');
  assert.equal(await page.locator("#map .exclusive button").count(), 10);
  await explorer.button("153.61.208.16/32", "#map").click();
  assert.equal(await explorer.selection(), '"153.61.208.16"');
  assert.match(await explorer.text("#lifetime"), /Usable for 1 hour/);
  await explorer.button("expires_after", "#lifetime").click();
  assert.equal(await explorer.selection(), "3600");

  assert.equal(await explorer.test("153.61.208.17", "Claude-Agent/1.0"), "refuted exhaustive");
  assert.equal(await explorer.test("10.0.0.1", "Claude-Agent/1.0"), "indeterminate no-address");
  assert.equal(await explorer.test("153.61.208.16", "Mozilla/5.0 Firefox/140.0"), "no-claim");
  assert.equal(await explorer.test("::ffff:153.61.208.16", "Mozilla/5.0 (Claude-Agent/1.0)"), "confirmed");
  assert.match(await explorer.text("#reasoning"), /confirmed;origin="https:\/\/claude.com";service="Claude-Agent"/);
  assert.equal(await page.locator("#map button:has(.pin) code").textContent(), "153.61.208.16/32");

  await page.getByLabel("Time").fill("99");
  assert.equal(await explorer.outcome(), "confirmed");
  await page.getByLabel("Time").press("ArrowRight");
  assert.equal(await explorer.outcome(), "indeterminate expired");
  assert.match(await explorer.text("#moment"), /^in 1 hour/);

  await page.getByRole("tab", { name: "Compare versions" }).click();
  assert.match(await explorer.text("#changes"), /No verdict changes/);
  const old = readFileSync(shared("data/sail/claude.com-2026-10-22.rebuilt.toml"));
  await explorer.choose(old, { button: explorer.button("Choose a file", "#old") });
  assert.deepEqual(await explorer.texts(".changes li"), ["Claude-Agentrefuted becomes confirmed153.61.208.16/32"]);
  assert.match(await explorer.text(".wait"), /^New addresses are safe from /);

  assert.deepEqual(await explorer.download(), file);
});

test("the draft's example, with each conclusion of Section 4.5", { skip }, async (explorer) => {
  await explorer.paste(readFileSync(shared("spec/example.toml"), "utf8"));
  await explorer.page.getByLabel("Example mode").check();
  assert.match(await explorer.text("#validity"), /^Valid example 4 services · 6 prefixes/);
  assert.equal(await explorer.text(".claims"), "ExampleBot/1.0", "the example's request gives way");
  assert.deepEqual(await explorer.texts(".service .unseen"), [
    ", sends from crawl",
    ", sends from its own prefixes",
    ", sends from crawl, corp",
  ]);
  assert.equal(await explorer.page.locator(".wires path").count(), 4);
  assert.match(await explorer.text("#map"), /198.51.100.0\/26 exclusive No service sends from here/);

  for (const [address, name, outcome] of [
    ["192.0.2.10", "ExampleBot", "confirmed"],
    ["198.51.100.70", "ExampleBot", "refuted exhaustive"],
    ["198.51.100.70", "Example-Fetcher", "confirmed"],
    ["203.0.113.7", "OldExampleBot", "refuted exhaustive"],
    ["198.51.100.10", "Example-Fetcher", "refuted exhaustive exclusive"],
    ["192.0.2.10", "OtherBot", "no-claim"],
    ["192.0.2.10", "ExampleBot-News", "refuted exhaustive exclusive"],
  ]) {
    assert.equal(await explorer.test(address, `${name}/1.0`), outcome, `${name} from ${address}`);
  }
  assert.deepEqual(await explorer.texts(".steps button"), ["Claim", "Governing prefix", "Exhaustive", "Exclusive"]);
  assert.deepEqual(await explorer.texts(".steps a"), ["§6", "§4.4.3", "§7", "§7"]);
  await explorer.button("Governing prefix").click();
  assert.equal(await explorer.selection(), '"192.0.2.0/24"');

  await explorer.page.getByLabel("Example mode").uncheck();
  assert.match(await explorer.text("#validity"), /^Invalid 6 errors/);
});

test("the map shows a carve-out, and the tester explains it", {}, async (explorer) => {
  const inner = explorer.page.locator('.box:has(> [data-prefix="192.0.2.0/24"]) .box');
  assert.match(await inner.textContent(), /^192.0.2.192\/26.*Not listed for HarbourBot$/);
  assert.equal(await explorer.test("192.0.2.191", "HarbourBot"), "confirmed");
  assert.equal(await explorer.test("192.0.2.192", "é😀 HarbourBot (like Harbour-Images)"), "refuted exhaustive");
  assert.match(await explorer.text("#reasoning"), /so 192.0.2.0\/24 does not apply here/);
  assert.deepEqual(await explorer.texts("mark"), ["HarbourBot", "Harbour-Images"]);

  const reached = [];
  for (let press = 0; press < 3; press++) {
    await explorer.button("refuted", "#samples").click();
    reached.push(await explorer.outcome());
  }
  assert.deepEqual(reached.sort(), ["refuted exclusive", "refuted exhaustive", "refuted exhaustive exclusive"]);
});

test("an invalid document marks the right text, also after non-ASCII text", {}, async (explorer) => {
  const line = 'services = [{ note = "😀é中", name = "A", ipv4_prefixes = ["10.0.0.0/8"] }]';
  const text = `# 😀😀 Zürich\n${head}${line}\n`;
  const column = [...line.slice(0, line.indexOf('"10.'))].length + 1;
  const saved = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const give of [() => explorer.paste(text), () => explorer.choose(saved)]) {
    await give();
    assert.deepEqual(await explorer.texts(".cm-lintRange-error"), ['"10.0.0.0/8"']);
    assert.match(await explorer.text("#problems"), new RegExp(`Line 5, column ${column} · not-public · §4.4.2`));
    assert.equal(await explorer.outcome(), "no verdict");
    await explorer.button(/^error/, "#problems").click();
    assert.equal(await explorer.selection(), '"10.0.0.0/8"');
  }
  await explorer.page.keyboard.type('"11.0.0.0/8"');
  assert.match(await explorer.text("#validity"), /^Valid 1 service/);
  assert.deepEqual(await explorer.texts(".cm-lintRange-error"), []);

  await explorer.choose(Buffer.from(`${head}# caf\xe9\n`, "latin1"));
  assert.match(await explorer.text("#problems"), /not UTF-8.*Line 4, column 6/);
});

test("the slider goes back to when an expired document was in force", {}, async (explorer) => {
  await explorer.paste(
    documentOf("A", "11.0.0.0/8").replace("expires_after = 86400", "expires = 2026-09-09T14:00:00Z"),
  );
  assert.equal(await explorer.test("11.0.0.1", "A"), "indeterminate expired");
  await explorer.page.getByLabel("Time").press("Home");
  assert.equal(await explorer.outcome(), "confirmed");
  assert.match(await explorer.text("#moment"), /ago · 2 Sep\w* 2026, 14:00 UTC$/);
  assert.match(await explorer.text("#outcome"), /not for now. The document has already expired.$/);
  assert.equal(await explorer.page.locator("#samples").isVisible(), false, "no sample would reach its outcome");
});

test("the advice on a date can be followed", {}, async (explorer) => {
  const text = documentOf("A", "11.0.0.0/8").replace("expires_after = 86400", "expires = 10 Jan 2127");
  await explorer.paste(text);
  const example = (await explorer.texts("#problems code")).find((code) => code.startsWith("2026-"));
  assert.equal(example, "2026-12-01T09:30:00Z");
  await explorer.paste(text.replace("10 Jan 2127", example.replace("2026", "2127")));
  assert.match(await explorer.text("#validity"), /^Valid 1 service/);
});

test("each example is what its title says", {}, async (explorer) => {
  for (const [title, validity] of [
    ["One crawler, to start from", /^Valid example 1 service · 2 prefixes$/],
    ["Prefixes within prefixes", /^Valid example 4 services/],
    ["Common mistakes", /^Invalid 3 errors · 1 warning$/],
    ["A move to new ranges", /^Valid example/],
  ]) {
    await explorer.example(title);
    assert.match(await explorer.text("#validity"), validity);
  }
  assert.equal(await explorer.page.locator(".changes li").count(), 4);
});

test("markup in a name, a comment, a header or a link stays text", {}, async (explorer, site) => {
  const markup = "<img src=x id=injected onerror=alert(1)>";
  await explorer.paste(`# ${markup}\n${documentOf(markup, markup)}`);
  assert.equal((await explorer.texts("#problems code")).filter((quoted) => quoted === markup).length, 2);
  await explorer.page.locator(".cm-lintRange-error").first().hover();
  assert.match(await explorer.text(".cm-tooltip-lint"), /<img src=x/);
  assert.equal(await explorer.page.locator("#injected").count(), 0);

  await explorer.paste(`# ${markup}\n${documentOf("&lt'b&gt", "11.0.0.0/8")}`);
  await explorer.page.getByLabel("Origin").fill(markup);
  await explorer.test("11.0.0.1", `${markup} &lt'b&gt`);
  await explorer.button("Copy link").click();
  await explorer.page.locator("#toast p").waitFor();
  const linked = await site.visit({ at: explorer.page.url() });
  for (const view of [explorer, linked]) {
    assert.deepEqual(await view.texts(".service b"), ["&lt'b&gt"]);
    assert.equal(await view.text(".claims"), `${markup} &lt'b&gt`);
    assert.equal(await view.page.locator("#injected").count(), 0);
  }
  await linked.close();
});
