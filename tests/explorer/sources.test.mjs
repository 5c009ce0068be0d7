// Where documents come from: files, lists, links and origins.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { program, scratch, skipUnless } from "../support/environment.mjs";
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
  await convert();
  assert.match(await explorer.text("#converter-faults .failure"), /My\/Bot is no service name/);

  await page.getByLabel("Service names").fill("MyBot, Other");
  await page.getByLabel("exhaustive").check();
  await convert();
  assert.match(await explorer.text("#origin-notice .notice"), /1 warning.*10.0.0.0\/8/);
  assert.match(await explorer.text("#validity"), /^Valid 2 services · 2 prefixes/);
  assert.equal(await explorer.test("11.0.1.0", "Other"), "refuted exhaustive");
});

test("a link carries the state", { permissions: ["clipboard-read", "clipboard-write"] }, async (explorer, site) => {
  const text = `# Zürich 😀\n${documentOf("A", "11.0.0.0/8")}`;
  await explorer.paste(text);
  await explorer.page.getByLabel("Origin").fill("https://a.example");
  await explorer.page.getByLabel("Example mode").uncheck();
  await explorer.test("11.0.0.1", "A/1 + & #");
  await explorer.page.getByLabel("Time").fill("50");
  await explorer.page.getByRole("tab", { name: "Compare versions" }).click();
  await explorer.button("Copy link").click();
  await explorer.page.getByText("Link copied").waitFor();
  const link = await explorer.page.evaluate(() => navigator.clipboard.readText());
  assert.equal(link.split("#")[0], site.url);

  const linked = await site.visit({ at: link });
  assert.equal(String(await linked.download()), text);
  assert.equal(await linked.text(".claims"), "A/1 + & #");
  assert.match(await linked.text("#outcome"), /^confirmed.*https:\/\/a.example/);
  assert.match(await linked.text("#moment"), /^in 12 hours/);
  assert.match(await linked.text("#changes"), /^Only valid versions.*In the old version.*192.0.2.0\/24/);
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
  await follow(`#v=1&document=${packed("#".repeat(4 * MiB + 1))}`, "far too large");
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
    await explorer.page.getByText(fits ? /Link copied|in its address bar/ : "too large for a link").waitFor();
    assert.equal(await explorer.page.evaluate(() => location.hash.length > 1_990_000), fits);
  }
});

async function startPublisher(answer) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratch(), name));
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...options, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `https://127.0.0.1:${server.address().port}`;
}

const withTls = { ignoreHTTPSErrors: true, skip: skipUnless(program("openssl"), "openssl") };

test("an origin is asked only on request, and a failure gives the curl line", withTls, async (explorer) => {
  const asked = [];
  let [status, headers] = [200, {}];
  const origin = await startPublisher((request, response) => {
    asked.push([request.url, request.headers.referer, request.headers.cookie]);
    response.writeHead(status, headers).end(documentOf("Live", "11.0.0.0/8"));
  });
  const { page } = explorer;
  await page.context().addCookies([{ name: "a", value: "b", url: origin, sameSite: "None", secure: true }]);
  const load = async (expected) => {
    await explorer.button("Load", "#origin-form").click();
    await page.getByText(expected).first().waitFor();
  };

  await page.getByLabel("Origin").fill(origin.replace("https", "http"));
  await load("the only scheme that SAIL allows");
  await page.getByLabel("Origin").fill(origin);
  assert.equal(await explorer.test("192.0.2.1", "HarbourBot"), "confirmed");
  assert.deepEqual(asked, []);

  await load("could not read it");
  assert.equal(await explorer.text(".command"), `curl -fL --proto '=https' -o sail.toml '${origin}/.well-known/sail'`);
  [status, headers] = [203, { "access-control-allow-origin": "*" }];
  await load("status 203");
  assert.match(await explorer.text("#senders"), /HarbourBot/, "the document stays");
  // The browser itself reports a read that it forbids.
  assert.match(explorer.errors.splice(0).join(), /CORS/);

  status = 200;
  await load("This is Live");
  assert.equal(await page.getByLabel("Example mode").isChecked(), false);
  assert.deepEqual(asked, Array(3).fill(["/.well-known/sail", undefined, undefined]));
});

test("an origin that never answers is given up", withTls, async (explorer) => {
  const { page } = explorer;
  await page.getByLabel("Origin").fill(await startPublisher(() => {}));
  await explorer.button("Load", "#origin-form").click();
  await page.getByText("did not answer in time").first().waitFor({ timeout: 60_000 });
  assert.match(await explorer.text(".command"), /^curl /);
});
