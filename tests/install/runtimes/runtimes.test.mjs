// The packed package does the main job on each runtime, through that runtime's own way of loading it.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { EdgeRuntime } from "edge-runtime";
import { build as esbuild } from "esbuild";
import { Miniflare } from "miniflare";
import { chromium } from "playwright-core";
import { build, createServer, preview } from "vite";
import manifest from "../../../package.json" with { type: "json" };
import { program, scratch, skipUnless } from "../../support/environment.mjs";
import { installed } from "../../support/package.mjs";
import { COMPATIBILITY_DATE } from "../../support/workerd.mjs";
import { OUTCOMES, writeJob } from "../job.mjs";
import { run, tool } from "../project.mjs";

const project = writeJob(installed());
const write = (name, content) => writeFileSync(join(project, name), content);

const entryPoints = Object.keys(manifest.exports)
  .filter((path) => !path.endsWith(".json"))
  .map((path) => join("sailcheck", path));

/** Fails to load unless every entry point does. */
write("entries.js", entryPoints.map((name, index) => `export * as entry${index} from "${name}";`).join("\n"));

const node20 = join(process.env.SAILCHECK_TOOLS ?? "", "node20/bin/node");

const commands = [
  ["Node 20", [node20], skipUnless(existsSync(node20), "Node 20")],
  [`Node ${process.versions.node}`, [process.execPath]],
  ["Deno, with no permission", [tool("deno"), "run", "--no-prompt"]],
  ["Bun", [tool("bun"), "--no-install"]],
];

for (const [name, command, skip] of commands) {
  test(name, { skip }, async () => {
    assert.equal(await run(project, [...command, "main.js"]), `${OUTCOMES}\n`);
    await run(project, [...command, "entries.js"]);
  });
}

test("`require` on Node 20", { skip: commands[0][2] }, async () => {
  const script = 'process.versions.node.split(".")[0] + " " + require("./job.js").job()';
  assert.equal(await run(project, [node20, "--print", script]), `20 ${OUTCOMES}\n`);
});

test("workerd, from what `wrangler deploy --dry-run` would upload", async (t) => {
  write(
    "worker.js",
    `import * as entries from "./entries.js";
    import { job } from "./job.js";
    export default { fetch: () => Response.json([Object.keys(entries).length, job()]) };`,
  );
  write("wrangler.json", JSON.stringify({ name: "site", main: "worker.js", compatibility_date: COMPATIBILITY_DATE }));
  const upload = scratch();
  const output = await run(project, [tool("wrangler"), "deploy", "--dry-run", "--outdir", upload], {
    // The banner comes with a check for updates.
    WRANGLER_HIDE_BANNER: "true",
    WRANGLER_SEND_ERROR_REPORTS: "false",
    WRANGLER_SEND_METRICS: "false",
    XDG_CONFIG_HOME: scratch(),
  });
  assert.match(output, /Total Upload/);

  const modules = { "worker.js": { type: "esm", contents: readFileSync(join(upload, "worker.js"), "utf8") } };
  for (const name of readdirSync(upload).filter((file) => file.endsWith(".wasm"))) {
    modules[name] = { type: "wasm", contents: readFileSync(join(upload, name)) };
  }
  const config = {
    name: "site",
    compatibilityDate: COMPATIBILITY_DATE,
    manifest: { mainModule: "worker.js", modules },
  };
  const miniflare = new Miniflare({
    cf: false,
    telemetry: { enabled: false },
    enableDevRegistry: false,
    logRequests: false,
    workers: [{ config }],
  });
  t.after(() => miniflare.dispose());
  const response = await miniflare.dispatchFetch("https://site.example/");
  assert.deepEqual(await response.json(), [entryPoints.length, OUTCOMES]);
});

test("edge-runtime, with each `.wasm?module` bound as a compiled module", async () => {
  const modules = {};
  const asVercel = {
    name: "as-vercel",
    setup(bundler) {
      bundler.onLoad({ filter: /\.wasm$/ }, ({ path, suffix }) => {
        assert.equal(suffix, "?module");
        modules[basename(path)] = new WebAssembly.Module(readFileSync(path));
        return { contents: `export default wasmModules[${JSON.stringify(basename(path))}];` };
      });
    },
  };
  const contents = `import { job } from "./job.js";
    addEventListener("fetch", (event) => event.respondWith(new Response(job())));`;
  const { outputFiles } = await esbuild({
    stdin: { contents, resolveDir: project },
    bundle: true,
    write: false,
    conditions: ["edge-light", "worker", "browser"],
    plugins: [asVercel],
  });
  assert.equal(Object.keys(modules).length, 2);
  const runtime = new EdgeRuntime({
    initialCode: outputFiles[0].text,
    extend: (context) => Object.assign(context, { wasmModules: modules }),
    codeGeneration: { strings: false, wasm: false },
  });
  assert.equal(await (await runtime.dispatchFetch("https://site.example/")).text(), OUTCOMES);
});

test("a Vite page in Chromium, with no plug-in", { skip: skipUnless(program("chromium"), "chromium") }, async (t) => {
  write("index.html", '<!doctype html><title>Job</title><script type="module" src="page.js"></script>');
  write(
    "page.js",
    `import { job } from "./job.js";
    document.body.append(Object.assign(document.createElement("output"), { value: job() }));`,
  );
  const browser = await chromium.launch({ executablePath: program("chromium"), args: ["--disable-quic"] });
  t.after(() => browser.close());
  const local = { host: "127.0.0.1", port: 0 };
  const config = { root: project, configFile: false, logLevel: "error", server: local, preview: local };
  const servers = {
    "vite build": () => build(config).then(() => preview(config)),
    "vite dev": async () => (await createServer(config)).listen(),
  };
  for (const [name, start] of Object.entries(servers)) {
    await t.test(name, async (t) => {
      const server = await start();
      t.after(() => server.close());
      const page = await browser.newPage();
      await page.goto(server.resolvedUrls.local[0], { timeout: 120_000 });
      assert.equal(await page.locator("output").textContent({ timeout: 120_000 }), OUTCOMES);
    });
  }
});
