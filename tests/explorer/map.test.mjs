// The diagrams agree with the verdict, and hide no name.

import assert from "node:assert/strict";
import { explorerTests, head } from "./page.mjs";

const test = explorerTests();

const service = (name, prefixes) =>
  `[[services]]\nname = "${name}"\nexhaustive = true\nipv4_prefixes = ${JSON.stringify(prefixes)}\n`;
const times = (length, make) => Array.from({ length }, (_, n) => make(n));

/** What the innermost box around the pin says about its addresses. */
async function pinned(explorer) {
  await explorer.settled();
  return explorer.page.locator("#map .box:has(.pin)").last().textContent();
}

test("an address is never shown under a service that is refuted from it", {}, async (explorer) => {
  const pool = (last) => times(40, (n) => `11.0.${n}.${last}`);
  await explorer.paste(head + service("Even", pool(2)) + service("Odd", pool(1)));
  assert.equal(await explorer.test("11.0.7.1", "Even"), "refuted exhaustive");
  assert.match(await pinned(explorer), /^Mixed: zoom in/);
  await explorer.page.locator("#map button:has(.pin)").click();
  assert.match(await pinned(explorer), /^Odd11/);

  // Nested too deeply to be drawn whole.
  await explorer.paste(head + times(6, (n) => service(`Level${n}`, [`11.0.0.0/${8 + n}`])).join(""));
  assert.equal(await explorer.test("11.0.0.1", "Level3"), "refuted exhaustive");
  await explorer.page.locator("#map .inside:has(.pin)").click();
  assert.match(await pinned(explorer), /^11.0.0.0\/13.*Level5Not listed for Level4$/);
});

test("an address is found without a claim, and past expiry", {}, async (explorer) => {
  const assertFound = async () => {
    assert.match(await pinned(explorer), /^192.0.2.192\/26/);
    assert.match(await explorer.text(".lookup"), /listed for Harbour-Images and Harbour-Preview/);
  };
  assert.equal(await explorer.test("192.0.2.200", ""), "no-claim");
  await assertFound();
  await explorer.test("192.0.2.200", "HarbourBot");
  await explorer.page.getByLabel("Time").press("End");
  assert.equal(await explorer.outcome(), "indeterminate expired");
  await assertFound();
  await explorer.button("Back to now").click();
  assert.equal(await explorer.outcome(), "refuted exhaustive");
});

test("“and N more” opens", {}, async (explorer) => {
  const names = times(9, (n) => `Bot${n}`);
  await explorer.paste(
    head + names.map((name) => service(name, ["11.0.0.0/8"])).join("") + service("In", ["11.0.0.1"]),
  );
  for (const [place, title] of ["Services that send from 11.0.0.0/8", "11.0.0.1/32 is not listed for"].entries()) {
    await explorer.button("and 6 more", "#map").nth(place).click();
    await explorer.page.getByRole("dialog", { name: title }).waitFor();
    assert.deepEqual(await explorer.texts("#names li"), names);
    await explorer.button("Close").click();
  }
});

test("long names are whole on a phone", { viewport: { width: 360, height: 740 } }, async (explorer) => {
  const long = (end) => service(`Example-Search-Crawler-For-Mobile-Devices-${end}`, ["11.0.0.0/8"]);
  await explorer.paste(head + long("Images") + service("A", ["12.0.0.0/8"]) + long("Video"));
  const { cut, heights, wires, width } = await explorer.page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const isCut = (box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight + 1;
    const height = (box) => Math.round(box.getBoundingClientRect().height);
    return {
      cut: all(".node, .node b").filter(isCut).length,
      heights: [...new Set(all(".flow li").map(height))],
      wires: Math.round(height(all(".wires")[0]) / 3),
      width: document.documentElement.scrollWidth,
    };
  });
  assert.deepEqual({ cut, heights, width }, { cut: 0, heights: [wires], width: 360 });
});

test("a zoomed map follows a new address, or says that the address is outside", {}, async (explorer) => {
  const pool = (first) => times(40, (n) => `${first}.0.${n}.0/24`);
  await explorer.paste(head + service("Near", pool(11)) + service("Far", pool(12)));
  await explorer.test("11.0.7.1", "Near");
  await explorer.page.locator("#map .group:has(.pin)").click();
  await explorer.button("Everything").waitFor();

  await explorer.test("13.0.0.1", "Near");
  assert.match(await explorer.text("#meaning"), /13.0.0.1 is not in any listed prefix/);
  await explorer.test("12.0.7.1", "Near");
  assert.match(await pinned(explorer), /^Far/);

  await explorer
    .button(/in 11\./, "#map")
    .first()
    .click();
  assert.match(await explorer.text("#map-note"), /^12.0.7.1 is outside this part of the map/);
  await explorer.button("Show it").click();
  assert.match(await pinned(explorer), /^Far/);
  assert.equal(await explorer.page.locator("#map-note").isVisible(), false);
});

test("a mistyped address gets an error, with or without a claim", {}, async (explorer) => {
  for (const [address, userAgent, isMistyped] of [
    ["192.0.2.300", "", true],
    ["192.0.2.0/24", "Mozilla/5.0", true],
    ["2001:db8:::1", "HarbourBot", true],
    ["", "", false],
    ["2001:db8::1", "", false],
    ["10.0.0.1", "", false],
  ]) {
    await explorer.test(address, userAgent);
    assert.equal(/not an IP address/.test(await explorer.text("#tester")), isMistyped, address);
    assert.equal(await explorer.page.locator("#address").getAttribute("aria-invalid"), String(isMistyped));
  }
});
