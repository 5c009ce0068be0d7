// Loading a document from its origin.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { program, scratch, skipUnless } from "../support/environment.mjs";
import { documentOf, explorerTests } from "./page.mjs";

const test = explorerTests();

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

  await load("There may be no document (404)");
  const file = `published-127.0.0.1-${new URL(origin).port}.toml`;
  assert.equal(await explorer.text(".command"), `curl -fL --proto '=https' -o ${file} '${origin}/.well-known/sail'`);
  [status, headers] = [203, { "access-control-allow-origin": "*" }];
  await load("status 203");
  status = 404;
  await load("There is no document at");
  assert.doesNotMatch(await explorer.text("#notice"), /other sites|curl/);
  assert.match(await explorer.text("#senders"), /HarbourBot/, "the document stays");
  // The browser itself reports a read that it forbids.
  assert.match(explorer.errors.splice(0).join(), /CORS/);

  status = 200;
  await load("replaced yours");
  assert.match(await explorer.text("#senders"), /Live/);
  assert.deepEqual(
    (await explorer.state()).request.slice(0, 2),
    ["192.0.2.1", "HarbourBot"],
    "the user's request stays",
  );
  assert.equal(await page.getByLabel("Example mode").isChecked(), false);
  assert.deepEqual(asked, Array(4).fill(["/.well-known/sail", undefined, undefined]));
});

test("an origin that never answers is given up", withTls, async (explorer) => {
  const { page } = explorer;
  await page.evaluate(() => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (length) => timeout(length / 100);
  });
  await page.getByLabel("Origin").fill(await startPublisher(() => {}));
  await explorer.button("Load", "#origin-form").click();
  await page.getByText("did not respond in time").first().waitFor();
  assert.match(await explorer.text(".command"), /^curl /);
});

test("only a document replaces the text, and only a text that was not edited since", withTls, async (explorer) => {
  const { page } = explorer;
  let body;
  const origin = await startPublisher(async (_, response) => {
    response.writeHead(200, { "access-control-allow-origin": "*" }).end(await body);
  });
  await explorer.paste(documentOf("Mine", "11.0.0.0/8"));
  await page.getByLabel("Origin").fill(origin);
  const mine = await explorer.state();
  for (const [answer, said] of [
    ["<!doctype html><title>Welcome</title>", "with a web page"],
    ["", "is empty"],
    ["Not found", "does not look like"],
    ["12.0.0.0/24", "with an address list"],
  ]) {
    body = answer;
    await explorer.button("Load", "#origin-form").click();
    await page.getByText(said).waitFor();
    assert.deepEqual(await explorer.state(), mine);
  }

  const late = Promise.withResolvers();
  body = late.promise;
  await explorer.button("Load", "#origin-form").click();
  await explorer.editor.press("ControlOrMeta+End");
  await page.keyboard.type("# meanwhile");
  late.resolve(documentOf("Live", "12.0.0.0/8"));
  await explorer.button("Replace my text").waitFor();
  const edited = await explorer.state();
  assert.equal(edited.text, `${mine.text}# meanwhile`);
  await explorer.button("Replace my text").click();
  assert.match(await explorer.text("#senders"), /Live/);
  await explorer.button("Undo").click();
  assert.deepEqual(await explorer.state(), edited);
});

test("curl's file does not overwrite the draft, and keeps its origin when opened", withTls, async (explorer) => {
  const { page } = explorer;
  const origin = await startPublisher((request) => request.socket.destroy());
  await explorer.paste(documentOf("Draft", "11.0.0.0/8"));
  const [draft] = await Promise.all([page.waitForEvent("download"), explorer.button("Download").click()]);
  await page.getByLabel("Origin").fill(origin);
  await explorer.button("Load", "#origin-form").click();
  const [, name] = (await explorer.text(".command")).match(/ -o (\S+)/);
  assert.notEqual(name, draft.suggestedFilename());
  explorer.errors.length = 0;

  await explorer.choose(documentOf("Live", "12.0.0.0/8"), { name });
  assert.equal((await explorer.state()).origin, origin);
});

test("a double click on Load, or Enter twice, sends one request and is one step", withTls, async (explorer) => {
  const { page } = explorer;
  let [requests, delay] = [0, 0];
  const origin = await startPublisher(async (_, response) => {
    const name = `Live${++requests}`;
    await setTimeout(delay);
    response.writeHead(200, { "access-control-allow-origin": "*" }).end(documentOf(name, "12.0.0.0/8"));
  });
  await page.getByLabel("Origin").fill(origin);
  const before = await explorer.state();
  await explorer.slowDoubleClick(explorer.button("Load", "#origin-form"), page.getByText("Live1").first());
  await explorer.button("Undo").click();
  assert.deepEqual([await explorer.state(), requests], [before, 1]);

  delay = 1500;
  await page.getByLabel("Origin").press("Enter");
  while (requests < 2) await setTimeout(10);
  await page.keyboard.press("Enter");
  await explorer.button(/^Live/, "#senders").waitFor();
  assert.equal(requests, 2);
});
