// Which text is the old version, and when the comparison may say "safe at once".

import assert from "node:assert/strict";
import { documentOf, explorerTests } from "./page.mjs";

const test = explorerTests();

const now = "2026-12-01T12:00:10Z";
const first = documentOf("First", "11.0.0.0/8");
const second = documentOf("Second", "12.0.0.0/8").replace("86400", String(9 * 86400));
const NINE_DAYS = /safe from 10 Dec 2026, 12:01 UTC/i;

/** Retypes the last line, and returns the comparison. */
async function changePrefix(explorer, prefix) {
  await explorer.editor.press("ControlOrMeta+End");
  await explorer.editor.press("ArrowUp");
  await explorer.editor.press("Shift+End");
  await explorer.editor.press("Backspace");
  await explorer.page.keyboard.insertText(`ipv4_prefixes = ["${prefix}"]`);
  await explorer.tab("Compare versions");
  return explorer.text("#changes");
}

for (const [name, giveFirst] of Object.entries({
  pasted: (explorer) => explorer.paste(first),
  "chosen as the old version": async (explorer) => {
    await explorer.tab("Compare versions");
    await explorer.choose(first, { button: explorer.button("Choose a file", "#old") });
  },
})) {
  test(`another operator's document is not kept as the old version: ${name}`, { now }, async (explorer) => {
    await giveFirst(explorer);
    await explorer.paste(second);
    const comparison = await changePrefix(explorer, "13.0.0.0/8");
    assert.match(comparison, NINE_DAYS);
    assert.match(comparison, /^The old version is the text that you pasted at 12:00:10 UTC. It lists Second\./);
  });
}

test("a new version with a typo keeps the old version", { now }, async (explorer) => {
  await explorer.choose(second, { name: "live.toml" });
  await explorer.paste(second.replace('/8"]', "/8"));
  const comparison = await changePrefix(explorer, "13.0.0.0/8");
  assert.match(comparison, /^The old version is the file live.toml/);
  assert.match(comparison, NINE_DAYS);
});

test("an invalid text is not kept as the old version", { now }, async (explorer) => {
  const invalid = second.replace("/8", "/33");
  await explorer.paste(invalid);
  const comparison = await changePrefix(explorer, "13.0.0.0/8");
  assert.match(comparison, /^There is no old version/);
  assert.doesNotMatch(comparison, /safe at once/);

  await explorer.paste(invalid);
  await explorer.paste(second);
  assert.match(await changePrefix(explorer, "13.0.0.0/8"), NINE_DAYS);
});

test("an unrelated old version gets a warning, and never “safe at once”", { now }, async (explorer) => {
  await explorer.paste(second);
  await explorer.tab("Compare versions");
  await explorer.choose(first, { button: explorer.button("Choose a file", "#old"), name: "first.toml" });
  const comparison = await explorer.text("#changes");
  assert.doesNotMatch(comparison, /safe at once/);
  assert.match(comparison, /^The old version is the file first.toml. It lists First. The two versions have no service/);
});
