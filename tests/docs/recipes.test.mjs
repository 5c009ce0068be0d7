// Each recipe of the manual, as it stands there, added to the file that `init` writes and served behind real nginx.

import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { nginx as gateway } from "../proxies/recipes/nginx.mjs";
import { freePort, nginxProgram, send, skipWithout, startIn, startServe } from "../proxies/servers.mjs";
import { skipWithoutDns, startDns } from "../support/dns.mjs";
import { scratch } from "../support/environment.mjs";
import {
  addLocalLists,
  browser,
  googlebot,
  gptbot,
  PATIENT_DNS,
  replaceLine,
  runConsole,
  runScript,
  sectionsOf,
  stripe,
} from "./manual.mjs";

const recipes = sectionsOf("docs/guides/recipes.md");
const skip = skipWithout("nginx") || skipWithoutDns();

/** It knows no crawler's address, so it denies every claim that a list does not confirm. */
const dns = skip ? undefined : await startDns([]);
after(() => dns?.stop());

const stranger = (userAgent) => ({ peer: browser.peer, userAgent });

/** A reader's folder, in enforce mode, with these lines at the end of the configuration. */
async function prepare(toml, files = {}) {
  const folder = scratch();
  const localize = (text) => text.replaceAll(/\/var\/(www\/html|log\/nginx)/g, folder);
  const run = (script) => runScript(localize(script), { cwd: folder, env: { SAILCHECK_RESOLVER: dns.address } });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  await run("sailcheck init --site example.com");
  replaceLine(folder, 'mode = "enforce"');
  addLocalLists(folder);
  appendFileSync(join(folder, "sailcheck.toml"), localize(toml) + PATIENT_DNS);
  await run("sailcheck compile");
  return { folder, run };
}

/** Serves that folder's configuration. `handler` is the body of the application's request listener. */
async function deploy(t, { folder }, handler = "") {
  const application = createServer(new Function("request", "response", `${handler}\nresponse.end();`));
  await once(application.listen(0, "127.0.0.1"), "listening");
  t.after(() => application.close().closeAllConnections());
  const site = { writeSite: () => join(folder, "sailcheck.toml") };
  const serve = await startServe(site, { flags: ["--resolver", dns.address] });
  t.after(serve.stop);
  const [port, inner] = [await freePort(), await freePort()];
  const ports = { port, inner, serve: serve.port, application: application.address().port };
  const ask = (who, path = "/", rest = {}) => send(port, { ...who, path, ...rest });
  const nginx = await startIn(nginxProgram, gateway({ ...ports, patient: true }), () => ask(browser));
  t.after(nginx.stop);
  return { ask, status: async (...request) => (await ask(...request)).status };
}

const tested = [];

/** Tests a recipe, after its `check` command has printed what the page shows. */
function recipe(title, body, files = () => ({})) {
  tested.push(title);
  test(title, { skip }, async (t) => {
    const blocks = recipes.get(title);
    const reader = await prepare(blocks.toml[0], files(blocks));
    await runConsole(blocks.console[0], reader.run);
    await body(t, reader, blocks);
  });
}

/** Sends requests until one gets 429. The burst must pass, and no more than the rate adds in the time taken. */
async function assertLimit(ask, { burst, secondsEach }) {
  const start = Date.now();
  for (let passed = 0; ; passed++) {
    const { status, headers } = await ask(passed);
    if (status === 429) {
      assert.ok(passed >= burst, `only ${passed} passed`);
      const wait = Number(headers["retry-after"]);
      return assert.ok(wait >= 1 && wait <= secondsEach, `Retry-After: ${wait}`);
    }
    assert.equal(status, 200);
    assert.ok(passed < burst + (Date.now() - start) / 1000 / secondsEach, `${passed + 1} passed`);
  }
}

recipe("Refuse AI training", async (t, reader, { sh }) => {
  const { status } = await deploy(t, reader);
  for (const who of [gptbot, stranger("ClaudeBot/1.0"), stranger("CCBot/2.0")]) {
    assert.deepEqual([await status(who), await status(who, "/robots.txt")], [403, 200], who.userAgent);
  }
  for (const who of [googlebot, browser, stranger("ChatGPT-User/1.0"), { ...browser, peer: gptbot.peer }]) {
    assert.equal(await status(who), 200, who.userAgent);
  }

  await reader.run(sh[0]);
  const groups = readFileSync(join(reader.folder, "robots.txt"), "utf8").split("\n\n");
  const isClosedTo = (name) => groups.some((group) => group.includes(`: ${name}\n`) && group.endsWith("Disallow: /"));
  const names = ["GPTBot", "Google-Extended", "Applebot-Extended"];
  assert.deepEqual([...names, "Googlebot", "Applebot"].filter(isClosedTo), names);
});

recipe("Ask for a licence with 402", async (t, reader, { toml: [licence, licensed] }) => {
  const before = await deploy(t, reader);
  const { status, headers, body } = await before.ask(gptbot);
  assert.deepEqual(
    [status, headers.link, body],
    [402, '<https://example.com/licence>; rel="license"', "AI training needs a licence: https://example.com/licence\n"],
  );
  assert.equal(await before.status(googlebot), 200);

  const afterPaying = await deploy(t, await prepare(`${licensed}\n${licence}`));
  assert.equal(await afterPaying.status(gptbot), 200);
  for (const name of [gptbot.userAgent, "CCBot/2.0"]) assert.equal(await afterPaying.status(stranger(name)), 402, name);
});

recipe("Slow a crawler", async (t, reader) => {
  const { ask, status } = await deploy(t, reader);
  const fromTwoNetworks = (count) => ask({ peer: `13.0.${count % 2}.9`, userAgent: "SemrushBot/7" });
  await assertLimit(fromTwoNetworks, { burst: 10, secondsEach: 6 });
  for (let count = 0; count < 12; count++) assert.equal(await status(googlebot), 200);
});

recipe("Protect a git host", async (t, reader) => {
  const { ask, status } = await deploy(t, reader);
  const host = { host: "git.example.com" };
  const history = ["commit/4f2a9c1", "commits/branch/main", "-/blame/main/a.c", "compare/v1...v2"];
  for (const path of history.map((page) => `/team/app/${page}`)) {
    for (const who of [googlebot, gptbot]) assert.equal(await status(who, path, host), 403, path);
    for (const who of [browser, stranger("Slackbot-LinkExpanding 1.0"), stranger("UptimeRobot/2.0")]) {
      assert.equal(await status(who, path, host), 200, who.userAgent);
    }
    assert.equal(await status(googlebot, path), 200);
  }
  assert.equal(await status(googlebot, "/team/app", host), 200);

  const script = { peer: "13.0.0.1", userAgent: "python-requests/2.32" };
  await assertLimit(() => ask(script, "/team/app", host), { burst: 30, secondsEach: 2 });
  assert.equal(await status({ ...script, peer: "13.0.1.1" }, "/team/app", host), 200);
  const clone = await reader.run("sailcheck check --ip 13.0.0.1 --user-agent git/2.39.5 --format json");
  assert.equal(JSON.parse(clone).outcome, "no-claim");
});

recipe(
  "Enforce robots.txt",
  async (t, reader) => {
    const { status } = await deploy(t, reader);
    for (const who of [gptbot, googlebot]) {
      assert.deepEqual([await status(who, "/private/report"), await status(who, "/public")], [403, 200]);
    }
    for (const who of [browser, stranger("Slackbot-LinkExpanding 1.0"), stranger("ChatGPT-User/1.0")]) {
      assert.equal(await status(who, "/private/report"), 200, who.userAgent);
    }
  },
  ({ text }) => ({ "robots.txt": text[0] }),
);

recipe("Let search engines through a paywall", async (t, reader, { js }) => {
  // An impostor reaches the application only in observe mode.
  replaceLine(reader.folder, 'mode = "observe"');
  const { ask } = await deploy(t, reader, js[0]);
  const granted = await ask(googlebot, "/articles/1");
  assert.deepEqual([granted.body, granted.headers["cache-control"]], ["The whole article", "private, no-store"]);
  const forged = { headers: [["sailcheck-verdict", 'confirmed;rule="full-text"']] };
  for (const who of [browser, gptbot, stranger(googlebot.userAgent)]) {
    assert.equal((await ask(who, "/articles/1", forged)).body, "The first paragraph", who.userAgent);
  }
});

recipe("Keep a webhook's path for its sender", async (t, reader, { js }) => {
  const { status } = await deploy(t, reader, js[0]);
  const post = { method: "POST", headers: [["sailcheck-verdict", 'confirmed;rule="stripe"']] };
  assert.equal(await status(stripe, "/webhooks/stripe", { method: "POST" }), 200);
  for (const who of [browser, googlebot, stranger(stripe.userAgent), stranger("curl/8.5.0")]) {
    assert.equal(await status(who, "/webhooks/stripe", post), 403, who.userAgent);
  }
});

recipe("Find out why something was blocked", async (t, reader, { toml, sh, console }) => {
  const slack = stranger("Slackbot-LinkExpanding 1.0");
  const { status, headers } = await (await deploy(t, reader)).ask(slack, "/members/report");
  assert.ok(console[0].endsWith(`Sailcheck-Verdict: ${headers["sailcheck-verdict"]}\n`));

  const [, day, month, year, time] = new Date().toUTCString().split(" ");
  const request = `"GET /members/report HTTP/1.1" ${status} 90 "-" "${slack.userAgent}"`;
  writeFileSync(
    join(reader.folder, "access.log"),
    `${slack.peer} - - [${day}/${month}/${year}:${time} +0000] ${request}\n`,
  );
  assert.match(await reader.run(sh[0]), /403.*members-only.*\n.*\/members\/report/);

  const fixed = await deploy(t, await prepare(`${toml[0]}except = ["preview"]\n`));
  assert.deepEqual(
    [await fixed.status(slack, "/members/report"), await fixed.status(gptbot, "/members/report")],
    [200, 403],
  );
});

test("every recipe has a test", () => assert.deepEqual([...recipes.keys()], tested));

test("troubleshooting: both fixes let a harmless client in, and no other impostor", { skip }, async () => {
  const fixes = sectionsOf("docs/guides/troubleshooting.md").get("A harmless client is rejected as an impostor");
  const [token, allowlist] = fixes.toml;
  // The page shows a documentation prefix, and a claim from there is never refuted.
  const { folder, run } = await prepare(allowlist.replace("198.51.100.", "13.0.0."));
  replaceLine(folder, token);
  await run("sailcheck compile");
  async function verdict(ip, userAgent) {
    const { outcome, action } = JSON.parse(
      await run(`sailcheck check --ip ${ip} --user-agent '${userAgent}' --format json`),
    );
    return `${outcome} ${action}`;
  }
  assert.equal(await verdict("12.0.0.9", "MyMonitor/1.0 Googlebot/2.1"), "refuted allow");
  assert.equal(await verdict("13.0.0.9", "Googlebot/2.1"), "refuted allow");
  assert.equal(await verdict("12.0.0.9", "Googlebot/2.1"), "refuted reject");
});
