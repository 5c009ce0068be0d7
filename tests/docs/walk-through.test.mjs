// The walk-through, step by step, with its commands as they stand there.
//
// A scratch folder stands for the home folder, /etc and /var. The test starts `serve` and nginx itself, in place of
// apt and systemd. readme.test.mjs runs the install command, and tests/nginx-module/package.test.mjs packs the package.

import assert from "node:assert/strict";
import { appendFileSync, chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { until } from "../../tools/filter/envoy.ts";
import { modulePath, skipWithoutModule, startNginx } from "../nginx-module/nginx.mjs";
import { startApplication } from "../proxies/news.mjs";
import { nginxExample, skipWithout, startServe } from "../proxies/servers.mjs";
import { skipWithoutDns, startDns } from "../support/dns.mjs";
import { program, root, scratch, shared, skipUnless } from "../support/environment.mjs";
import { skipWithoutStandIn, withStandIn } from "./isolation.mjs";
import { addLocalLists, googlebot, PATIENT_DNS, replaceLine, runConsole, runScript, sectionsOf } from "./manual.mjs";

const [install, firstAudit, sync, rules, check, observe, look, enforce, rollBack, ...more] =
  sectionsOf("docs/guides/walk-through.md").values();
const read = (file) => readFileSync(join(root, file), "utf8");

const skip = skipWithoutStandIn() || skipUnless(program("curl"), "curl") || skipWithout("nginx") || skipWithoutDns();

test("the steps that need root are those of the other pages and of the unit", () => {
  assert.deepEqual(more, []);
  for (const block of [install.sh[0], observe.sh[0]]) {
    assert.ok(read("docs/guides/installation.md").includes(block.trim()), block);
  }
  const example = read("examples/nginx-module/nginx.conf");
  for (const [line] of observe.nginx[0].matchAll(/\w.*;/g)) assert.ok(example.includes(line), line);
  const unit = read("examples/serve/sailcheck.service");
  assert.match(unit, /serve --config \/etc\/sailcheck\/sailcheck.toml .*--listen 127.0.0.1:8080/);
});

// The page offers both.
const FRONT_ENDS = {
  "the nginx module": {
    library: modulePath,
    http: ({ serve, application }, listen) =>
      `${observe.nginx[0].match(/http \{(.*)\}/s)[1].replace(":8080", `:${serve}`)}
      server { ${listen} location / { proxy_pass http://127.0.0.1:${application}; } }`,
  },
  "nginx without the module": {
    library: null,
    http: (ports, listen) => nginxExample(ports, { "listen 80;": listen, "read_timeout 1s": "read_timeout 60s" }),
  },
};

for (const [name, { library, http }] of Object.entries(FRONT_ENDS)) {
  const options = { skip: skip || (library ? skipWithoutModule() : false) };
  test(`from a log to an enforced policy and back, behind ${name}`, options, async (t) => {
    const [home, dns, application] = [scratch(), await startDns([]), await startApplication()];
    t.after(() => Promise.all([dns.stop(), application.stop()]));
    const [folder, system] = [join(home, "crawler-policy"), join(home, "system")];
    chmodSync(home, 0o755);
    mkdirSync(system);
    const log = join(system, "access.log");
    copyFileSync(shared("data/logs/apache-combined.log"), log);
    chmodSync(log, 0o644);

    const hosts = new Map();
    const localize = (script) =>
      script
        .replaceAll("sudo ", "")
        .replaceAll(/\/(var\/log\/nginx|var\/www\/html|etc\/sailcheck)/g, system)
        .replaceAll(/https?:\/\/[^/]+/g, (origin) => hosts.get(origin) ?? assert.fail(`nothing serves ${origin}`))
        .replaceAll("curl ", "curl --noproxy '*' -H 'Host: example.com' -H 'Test-Client: 12.0.0.9' ");
    const env = { HOME: home, SAILCHECK_RESOLVER: dns.address };
    const run = (script, cwd = folder) => runScript(localize(script), { cwd, env });
    const report = async (line) => JSON.parse(await run(`${line} --format json`));
    const lastLine = (block) => block.trim().split("\n").at(-1);
    const googlebotIn = ({ services }) => services.find(({ service }) => service === "Googlebot");

    /** Runs a block whose `sync` has a stand-in for the internet. That lacks most lists, so `sync` exits with 1. */
    function runWithSync(block) {
      const SCRIPT = `set -e\n${localize(block).replace(/^sailcheck sync$/m, "$& || test $? = 1")}`;
      return runScript(withStandIn('"$SCRIPT"').join(" "), { cwd: folder, env: { SCRIPT } });
    }

    await t.test("the audit counts crawlers by name, and confirms them after a sync", async () => {
      assert.match(await run(firstAudit.sh[0], home), /Googlebot/);
      assert.equal(googlebotIn(await report(lastLine(firstAudit.sh[0]))).confirmed, 0);
      await runWithSync(sync.sh[0]);
      for (const file of ["toml", "db", "bundle"]) assert.ok(existsSync(join(folder, `sailcheck.${file}`)), file);
      assert.equal(googlebotIn(await report(lastLine(sync.sh[0]))).confirmed, 294);
    });

    await t.test("the audit and check know the rules", async () => {
      appendFileSync(join(folder, "sailcheck.toml"), rules.toml[0] + PATIENT_DNS);
      assert.match(await run(rules.sh[0]), /no-training/);
      const [training, seo] = (await report(lastLine(rules.sh[0]))).rules;
      assert.deepEqual([training.name, training.status, seo.name, seo.status], ["no-training", 403, "slow-seo", 429]);
      assert.ok(seo.requests > 0);
      for (const block of check.console) await runConsole(block, run);
    });

    // `serve` runs outside the stand-in, where it must fetch nothing.
    addLocalLists(folder);
    const [copyConfiguration, startService] = observe.sh[1].trim().split("\n");
    await run(copyConfiguration);
    assert.equal(startService, "sudo systemctl enable --now sailcheck");
    const site = { writeSite: () => join(system, "sailcheck.toml") };
    const serve = await startServe(site, { flags: ["--resolver", dns.address] });
    t.after(serve.stop);
    const listen = `listen 127.0.0.1:PORT; set_real_ip_from 127.0.0.1; real_ip_header Test-Client; access_log ${log};`;
    const nginx = await startNginx(http({ serve: serve.port, application: application.port }, listen), { library });
    t.after(nginx.stop);
    if (library) await nginx.logged("took a bundle");
    hosts.set("https://example.com", `http://127.0.0.1:${nginx.port}`);
    hosts.set("http://127.0.0.1:8080", `http://127.0.0.1:${serve.port}`);
    const status = async ({ peer, userAgent }) =>
      (await nginx.ask({ userAgent, headers: [["test-client", peer]] })).status;
    const trainer = { peer: "12.0.0.9", userAgent: "CCBot/2.0" };

    await t.test("observe mode passes an impostor, and the metrics and the audit show it", async () => {
      for (const block of look.console) await runConsole(block, run);
      assert.deepEqual([await status(googlebot), await status(trainer)], [200, 200]);
      assert.match(await runWithSync(look.sh[0]), /Googlebot/);
      const week = await report(lastLine(look.sh[0]));
      const { confirmed, refuted } = googlebotIn(week);
      assert.deepEqual([week.requests, confirmed, refuted, week.rejected], [3, 1, 1, 2]);
    });

    await t.test("enforce mode rejects the impostor and the trainer, without a reload", async () => {
      const own = "User-agent: *\nDisallow: /admin/\n";
      writeFileSync(join(system, "robots.txt"), own);
      await run(enforce.sh[0]);
      const robots = readFileSync(join(system, "robots.txt"), "utf8");
      assert.ok(robots.startsWith(own));
      assert.match(robots, /^# BEGIN sailcheck$.*^User-agent: GPTBot$.*^# END sailcheck$/ms);

      replaceLine(folder, enforce.toml[0]);
      await run(enforce.sh[1]);
      await until("enforce mode", async () => (await status(trainer)) === 403);
      await runConsole(enforce.console[0], run);
      assert.equal(await status(googlebot), 200);
    });

    await t.test("the rollback passes every request again", async () => {
      replaceLine(folder, rollBack.toml[0]);
      await run(rollBack.sh[0]);
      await until("observe mode", async () => (await status(trainer)) === 200);
      await runConsole(rollBack.console[0], run);
    });
  });
}
