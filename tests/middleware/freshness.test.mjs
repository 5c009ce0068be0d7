// The bundle follows its file or server, and no fault of theirs takes the last good one away.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  CONFIRMED,
  GENUINE,
  makeBundle,
  NO_BUNDLE,
  never,
  plainly,
  REFUTED,
  startBundleServer,
  tagged,
} from "../envoy/bundles.mjs";
import { CONFIG, DOCUMENT } from "../install/job.mjs";
import { command, scratch } from "../support/environment.mjs";
import { send, serve, until } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";
import { launch, saved } from "./servers.mjs";

const { guard } = await importInstalled("sailcheck/node");

const listing = makeBundle();
const notListing = makeBundle({ prefix: "203.0.113.0/24" });
const damaged = Buffer.from(notListing).fill(0xff, 100, 104);
const MAX_BUNDLE_SIZE = 8 << 20;

/** A site whose clock can be moved a minute on, so that its next request makes it look for a new bundle. */
async function startSite(t, bundle) {
  const warn = t.mock.method(console, "warn", () => {});
  const check = guard({ bundle, address: () => GENUINE.ip });
  let ahead = 0;
  const realNow = Date.now;
  // Only the guard's clock moves: the test's own deadlines go by the real one.
  const { port, stop } = await serve((request, response) => {
    const clock = t.mock.method(Date, "now", () => realNow() + ahead);
    check(request, response, () => response.end(request.headers["sailcheck-verdict"]));
    clock.mock.restore();
  });
  t.after(stop);
  const verdict = async () => (await send(port, { ...GENUINE, agent: false })).verdict;
  const warnings = () => warn.mock.calls.map((call) => call.arguments.join(" ")).join("\n");
  function aMinuteLater() {
    ahead += 60_000;
    return verdict();
  }
  return {
    verdict,
    warnings,
    aMinuteLater,
    untilVerdict: (wanted) => until(wanted, async () => (await verdict()) === wanted),
    /** Makes the site meet a fault, and shows that it reports it and keeps its bundle. */
    async assertSurvives(warning, kept = CONFIRMED) {
      assert.equal(await aMinuteLater(), kept);
      await until(`a warning of ${warning}`, () => warning.test(warnings()));
      assert.match(warnings(), /the last good bundle stays in use/);
      assert.equal(await verdict(), kept);
    },
  };
}

async function siteOnServer(t, answer = tagged(listing)) {
  const holder = await startBundleServer(answer);
  t.after(holder.stop);
  const site = await startSite(t, `http://127.0.0.1:${holder.port}/bundle?signature=secret`);
  await site.untilVerdict(CONFIRMED);
  return { holder, site };
}

test("a file that comes late is taken, and so is its successor", async (t) => {
  const file = join(scratch(), "with space.bundle");
  const site = await startSite(t, pathToFileURL(file));
  assert.equal(await site.verdict(), NO_BUNDLE);
  await until("a warning", () => /ENOENT/.test(site.warnings()));
  for (const [bundle, verdict] of [
    [listing, CONFIRMED],
    [notListing, REFUTED],
  ]) {
    writeFileSync(file, bundle);
    await site.aMinuteLater();
    await site.untilVerdict(verdict);
  }
});

const FILE_FAULTS = {
  "is removed": [() => {}, /ENOENT/],
  "becomes a folder": [mkdirSync, /EISDIR/],
  "is emptied": [(file) => writeFileSync(file, ""), /not a/],
  "is half written": [(file) => writeFileSync(file, notListing.subarray(0, 100)), /bytes/],
  "is damaged": [(file) => writeFileSync(file, damaged), /checksum/],
  "is as large as a bundle can be": [(file) => writeFileSync(file, Buffer.alloc(MAX_BUNDLE_SIZE)), /not a/],
  "is a byte larger": [(file) => writeFileSync(file, Buffer.alloc(MAX_BUNDLE_SIZE + 1)), /limit/],
};

for (const [fault, [spoil, warning]] of Object.entries(FILE_FAULTS)) {
  test(`the last bundle stays when its file ${fault}`, async (t) => {
    const file = saved(listing);
    const site = await startSite(t, file);
    await site.untilVerdict(CONFIRMED);
    rmSync(file);
    spoil(file);
    await site.assertSurvives(warning);
  });
}

test("a server is asked once a minute, with the tag of the bundle in use", async (t) => {
  const { holder, site } = await siteOnServer(t);
  await Promise.all(Array.from({ length: 20 }, site.verdict));
  assert.equal(holder.polls.length, 1);
  await Promise.all([holder.untilPolled(1), site.aMinuteLater()]);
  assert.match(holder.polls[1].headers["if-none-match"], /^"\w+"$/);
  holder.answer = plainly(notListing);
  await site.aMinuteLater();
  await site.untilVerdict(REFUTED);
  assert.doesNotMatch(site.warnings(), /cannot load/);
});

function* endless() {
  for (;;) yield Buffer.alloc(1 << 16);
}

const SERVER_FAULTS = {
  fails: [(_, response) => response.writeHead(503).end("later"), /status 503/],
  "sends a page": [plainly("<!doctype html><title>Sign in to go on</title>"), /not a/],
  "hangs up": [(request) => request.socket.destroy(), /closed|reset/i],
  "breaks off": [
    (request, response) => response.write(listing.subarray(0, 50), () => request.socket.destroy()),
    /terminated/,
  ],
  "sends without end": [(_, response) => Readable.from(endless()).pipe(response), /limit/],
  "never answers": [never, /timeout/],
};

for (const [fault, [answer, warning]] of Object.entries(SERVER_FAULTS)) {
  test(`the last bundle stays when its server ${fault}`, async (t) => {
    const { holder, site } = await siteOnServer(t);
    holder.answer = answer;
    await site.assertSurvives(warning);
    assert.doesNotMatch(site.warnings(), /secret/);
  });
}

test("a copy that was damaged on the way does not hide the sound one behind its tag", async (t) => {
  const { holder, site } = await siteOnServer(t);
  const underOneTag = (body) => (request, response) =>
    request.headers["if-none-match"] === '"new"'
      ? response.writeHead(304).end()
      : response.setHeader("etag", '"new"').end(body);
  holder.answer = underOneTag(damaged);
  await site.assertSurvives(/checksum/);
  holder.answer = underOneTag(notListing);
  await site.aMinuteLater();
  await site.untilVerdict(REFUTED);
});

test("a change reaches the site through `sailcheck serve`, and outlives it", async (t) => {
  const cwd = scratch();
  writeFileSync(join(cwd, "sailcheck.toml"), CONFIG);
  writeFileSync(join(cwd, "example.toml"), DOCUMENT);
  const holder = launch(t, [command, "serve", "--config", "sailcheck.toml", "--state", "db", "--listen", "0"], { cwd });
  const [url] = await holder.untilSaid(/http:\S+\/bundle/);
  const site = await startSite(t, url);
  await site.untilVerdict(CONFIRMED);

  writeFileSync(join(cwd, "example.toml"), DOCUMENT.replace("192.0.2.0", "198.51.100.0"));
  await until("the new bundle", async () => (await site.aMinuteLater()) === REFUTED);
  await holder.stop();
  await site.assertSurvives(/ECONNREFUSED|closed|reset/i, REFUTED);
});
