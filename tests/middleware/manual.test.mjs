// The programs in docs/middleware.md, as they stand there.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BROWSER, GENUINE, IMPOSTOR, IN, makeBundle, OUT } from "../envoy/bundles.mjs";
import { root } from "../support/environment.mjs";
import { send, serve, until } from "../support/envoy.mjs";
import { launch, project } from "./servers.mjs";

const page = readFileSync(join(root, "docs/middleware.md"), "utf8");
writeFileSync(join(project, "sailcheck.bundle"), makeBundle({ mode: "enforce" }));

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

test("Express: only a confirmed crawler gets its page, and no cache may keep any answer there", async (t) => {
  const ask = await startExample(t, "Express");
  const visitors = [
    [GENUINE, 200],
    [BROWSER, 404],
    [{ ...IMPOSTOR, ip: `${IN}, ${OUT}` }, 403],
  ];
  for (const [visitor, status] of visitors) {
    const answer = await ask({ ...visitor, path: "/for-crawlers" });
    assert.equal(answer.status, status);
    assert.match(answer.headers["cache-control"], /no-store/);
  }
});
