// The whole policy at the top of ../shared/spec/rules.md, through each kind of front end.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { command, scratch, shared, skipWithoutShared } from "../support/environment.mjs";
import { skipWithoutEnvoy } from "../support/envoy.mjs";
import { envoyWith, nodeWith, workerdWith } from "./front-ends.mjs";
import { BROWSER, bundleOf, serving, untilLoaded, visit } from "./site.mjs";

/** Its rules as they stand, over the names that they need. No list is held, so no name is confirmed or refuted. */
const config = () => `policy = { mode = "enforce" }
catalogue = { categories = ["all"] }
${readFileSync(shared("spec/rules.md"), "utf8").match(/```toml\n([^`]+)```/)[1]}`;

const [NEWS, GIT, DOCS] = ["news", "git", "docs"].map((name) => `${name}.example.com`);

/** The request, and its status with the verdict's `rule` and `observed`. */
const CASES = [
  [{ userAgent: "GPTBot/1.2", host: NEWS }, 402, "license-training"],
  [{ userAgent: "GPTBot/1.2", host: "NEWS.example.com.:8443" }, 402, "license-training"],
  [{ userAgent: "GPTBot/1.2", host: NEWS, target: "/robots.txt" }, 200, "license-training"],
  [{ userAgent: "GPTBot/1.2", host: NEWS, ip: "198.51.100.7" }, 200, "office"],
  [{ userAgent: "GPTBot/1.2", host: DOCS }, 200],
  [{ userAgent: "GPTBot/1.2", host: GIT, target: "/a/b/commit/1" }, 403, "no-history"],
  [{ userAgent: "Googlebot/2.1", host: GIT, target: "/a/blame/b?sort=1" }, 403, "no-history"],
  [{ userAgent: "Twitterbot/1.0", host: GIT, target: "/a/commit/1" }, 200],
  [{ userAgent: "UptimeRobot/2.0", host: GIT, target: "/a/commit/1" }, 200],
  [{ userAgent: BROWSER, host: GIT, target: "/a/commit/1?sort=1" }, 200],
  [{ userAgent: "Googlebot/2.1", host: GIT, target: "/a?b&%73ort=1" }, 200, undefined, "no-sorting"],
  [{ userAgent: "AhrefsBot/7.0", host: GIT, target: "/a?sort=1" }, 200, "slow-down", "no-sorting"],
  [{ userAgent: "meta-externalagent/1.1", host: DOCS }, 200, "slow-down"],
  [{ userAgent: "curl/8.5.0", host: GIT, target: "/a/commit/1" }, 200, "scripts"],
  [{ userAgent: "NeverSeenBot/1.0", host: DOCS }, 200, "scripts"],
].map(([request, ...expected]) => [{ ip: "11.0.0.9", target: "/", ...request }, [0, 1, 2].map((at) => expected[at])]);

/** Sends requests until one is refused. The burst must have passed by then, and no more than the rate allows besides. */
async function assertLimit(front, request, { rule, burst, perSecond }) {
  const started = Date.now();
  let [passed, refused] = [0, undefined];
  while (!refused) {
    const answers = await Promise.all(Array.from({ length: 10 }, (_, index) => visit(front, request(index))));
    passed += answers.filter(({ status }) => status === 200).length;
    refused = answers.find(({ status }) => status !== 200);
    // An isolate whose object is late counts alone.
    const counters = front.logs?.some(({ message }) => message.includes("did not count")) ? 4 : 1;
    assert.ok(passed <= counters * (burst + (perSecond * (Date.now() - started + 1)) / 1000), `${passed} passed`);
  }
  assert.ok(passed >= burst, `only ${passed} passed`);
  assert.deepEqual([refused.status, refused.headers["retry-after"]], [429, "1"]);
  assert.match(refused.headers["sailcheck-verdict"], RegExp(`;rule="${rule}"`));
}

async function assertPolicy(front) {
  for (const [request, expected] of CASES) {
    const { status, headers, body } = await visit(front, request);
    const field = (name) => (headers["sailcheck-verdict"] ?? body).match(`;${name}="([^"]+)"`)?.[1];
    assert.deepEqual([status, field("rule"), field("observed")], expected, JSON.stringify(request));
    if (status !== 402) continue;
    assert.equal(body, "Training needs a licence: https://docs.example.com/licence\n");
    assert.equal(headers.link, '<https://docs.example.com/licence>; rel="license"');
  }
  const amazon = (index) => ({ userAgent: "Amazonbot/0.1", host: DOCS, ip: `12.0.${index}.1` });
  await assertLimit(front, amazon, { rule: "slow-down", burst: 60, perSecond: 1 });
  const script = (index) => ({ userAgent: index % 2 ? "curl/8" : "NeverSeenBot/1", ip: `13.0.0.${index + 1}` });
  await assertLimit(front, script, { rule: "scripts", burst: 10, perSecond: 10 });
  for (const other of [{ ip: "13.0.1.1" }, { userAgent: BROWSER }, { userAgent: "SemrushBot/7" }]) {
    assert.equal((await visit(front, { ...script(1), ...other })).status, 200);
  }
}

describe("the specification's example holds", { skip: skipWithoutShared() }, () => {
  test("in check", () => {
    const cwd = scratch();
    writeFileSync(join(cwd, "sailcheck.bundle"), bundleOf(config()));
    const lines = CASES.map(([{ host, target, ...rest }]) =>
      JSON.stringify({ ...rest, url: `https://${host}${target}` }),
    );
    const args = ["check", "--bundle", "sailcheck.bundle", "--no-dns", "--batch", "-"];
    const { stdout, stderr } = spawnSync(command, args, { cwd, input: lines.join("\n"), encoding: "utf8" });
    const verdicts = stdout.match(/.+/g)?.map((line) => JSON.parse(line));
    assert.deepEqual(
      verdicts?.map(({ status, rule, observed }) => [status ?? 200, rule ?? undefined, observed ?? undefined]),
      CASES.map(([, expected]) => expected),
      stderr,
    );
  });

  test("through /verify", async (t) => assertPolicy(await serving(t, { config: config() })));

  test("in Node", async (t) => {
    const bundle = bundleOf(config());
    await assertPolicy(await untilLoaded(await nodeWith(t, () => bundle)));
  });

  test("on workerd", async (t) => assertPolicy(await untilLoaded(await workerdWith(t, bundleOf(config())))));

  test("in Envoy", { skip: skipWithoutEnvoy() }, async (t) => {
    await assertPolicy(await envoyWith(t, { plugin: { bundle: { inline: bundleOf(config()).toString("base64") } } }));
  });
});
