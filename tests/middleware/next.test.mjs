// examples/next, built and served by the real Next.js.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { run, tool } from "../install/project.mjs";
import { root } from "../support/environment.mjs";
import { send, serve, until } from "../support/envoy.mjs";
import { installed } from "../support/package.mjs";
import { BOT, BROWSER, bundleWith, IN, OUT } from "../workers/site.mjs";
import { launch } from "./servers.mjs";

// Next.js follows no link out of a project, so this one lies beside the tests' packages.
const cwd = mkdtempSync(join(root, "tests/.next-"));
after(() => rmSync(cwd, { recursive: true }));
cpSync(join(root, "examples/next"), cwd, { recursive: true });
cpSync(join(installed(), "node_modules/sailcheck"), join(cwd, "node_modules/sailcheck"), { recursive: true });
const policy = 'mode = "enforce"\n[[rules]]\nname = "full-text"\npaths = ["/articles/*"]\naction = "grant"';
writeFileSync(join(cwd, "sailcheck.bundle"), bundleWith({ policy }));
writeFileSync(join(cwd, "next.config.js"), "export default { typescript: { ignoreBuildErrors: true } };");

const offline = { NEXT_TELEMETRY_DISABLED: "1", NEXT_IGNORE_INCORRECT_LOCKFILE: "1" };
await run(cwd, [tool("next"), "build"], offline);

async function start(t, env) {
  const { port, stop } = await serve(() => {});
  await stop();
  const server = launch(t, [process.execPath, "server.ts"], { cwd, env: { ...offline, PORT: port, ...env } });
  const ask = (request) => send(port, { path: "/articles/1", ...request });
  await until("Next.js", async () => (await server.untilSaid(/^/)) && (await ask().catch(() => {}))?.status === 200);
  return ask;
}

test("with no proxy, a client chooses neither its address nor its verdict", async (t) => {
  const ask = await start(t);
  const headers = { "sailcheck-verdict": 'confirmed;rule="full-text"', "x-real-ip": IN };
  assert.equal((await ask({ ip: IN, userAgent: BOT, headers })).body, "The first paragraph.\n");
});

test("behind a proxy, only the genuine crawler gets the article, and no cache may keep it", async (t) => {
  const ask = await start(t, { PROXY_HOPS: "1" });
  const { body, headers } = await ask({ ip: IN, userAgent: BOT });
  assert.deepEqual([body, headers["cache-control"]], ["The whole article.\n", "private, no-store"]);
  assert.equal((await ask({ ip: `${IN}, ${OUT}`, userAgent: BOT })).status, 403);
  assert.equal((await ask({ ip: IN, userAgent: BROWSER })).body, "The first paragraph.\n");
});
