// The plug-in's configuration at load. src/settings.rs tests each key.

import assert from "node:assert/strict";
import { test } from "node:test";
import { skipWithoutEnvoy, startEnvoy } from "../support/envoy.mjs";
import { CONFIRMED, GENUINE, inline, makeBundle, plainly, startBundleServer } from "./bundles.mjs";

const skip = skipWithoutEnvoy();

for (const [about, plugin, complaint] of [
  ["an unknown key", { bundle: { cluster: "sailcheck", pollSeconds: 5 } }, "`bundle.pollSeconds` is wrong"],
  ["a wrong value", { bundle: { cluster: "sailcheck", poll_seconds: 0 } }, "`bundle.poll_seconds` must be a number"],
  ["no configuration", "", "`bundle` is missing"],
  ["a wrong inline bundle", inline(Buffer.from("<html>")), "`bundle.inline`: this is not a sailcheck bundle"],
]) {
  test(`${about} is refused, and the log names the key`, { skip }, async () => {
    const started = startEnvoy({ plugin }).then((envoy) => envoy.stop());
    await assert.rejects(started, new RegExp(`\\[error\\].*the plug-in's configuration is refused: ${complaint}`));
  });
}

test("the poll goes where the configuration says, and the log keeps its query secret", { skip }, async (t) => {
  const server = await startBundleServer(plainly(makeBundle()));
  t.after(server.stop);
  const bundle = { cluster: "sailcheck", authority: "files.example:81", path: "/a/b?key=secret", poll_seconds: 60 };
  const envoy = await startEnvoy({ bundlePort: server.port, plugin: { bundle } });
  t.after(envoy.stop);

  await envoy.untilVerdict(GENUINE, CONFIRMED);
  assert.deepEqual([server.polls[0].headers.host, server.polls[0].url], [bundle.authority, bundle.path]);
  assert.match(envoy.log(), /sailcheck: \/a\/b at cluster sailcheck: took a new bundle/);
});
