// The programs in docs/platforms/node.md, as they stand there.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BROWSER, GENUINE, IMPOSTOR, IN, makeBundle, OUT } from "../envoy/bundles.mjs";
import { root } from "../support/environment.mjs";
import { send, serve, until } from "../support/envoy.mjs";
import { launch, project } from "./servers.mjs";

const page = readFileSync(join(root, "docs/platforms/node.md"), "utf8");
const grant = '[[rules]]\nname = "full-text"\npaths = ["/articles/*"]\naction = "grant"';
writeFileSync(join(project, "sailcheck.bundle"), makeBundle({ mode: "enforce", more: grant }));

/** Runs the first program under a heading. The test plays a proxy on the same machine. */
async function startExample(t, heading) {
  const code = page.split(`\n## ${heading}\n`)[1].match(/```js\n(.*?)```/s)[1];
  const { port, stop } = await serve(() => {});
  await stop();
  writeFileSync(join(project, "example.mjs"), code.replace("3000", port));
  launch(t, [process.execPath, "example.mjs"]);
  const ask = (request) => send(port, { ...request, agent: false });
  await until("the bundle", async () => (await ask(BROWSER).catch(() => {}))?.body === "no-claim");
  return ask;
}

for (const heading of ["Node's `http`", "Hono"]) {
  test(`${heading}: a forwarded address is not believed`, async (t) => {
    const ask = await startExample(t, heading);
    assert.equal((await ask(GENUINE)).body, "indeterminate");
  });
}

test("Express: only a confirmed crawler gets the whole article, which no cache may keep", async (t) => {
  const ask = await startExample(t, "Express");
  const read = (visitor) => ask({ ...visitor, path: "/articles/1" });
  const granted = await read(GENUINE);
  assert.deepEqual([granted.body, granted.headers["cache-control"]], ["The whole article", "private, no-store"]);
  assert.equal((await read(BROWSER)).body, "The first paragraph");
  assert.equal((await read({ ...IMPOSTOR, ip: `${IN}, ${OUT}` })).status, 403);
});
