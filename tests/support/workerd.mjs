// Runs Workers on workerd, with the installed package and with no way out of this machine.

import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { Miniflare, Response } from "miniflare";
import { scratch } from "./environment.mjs";
import { installed } from "./package.mjs";

export const COMPATIBILITY_DATE = "2026-12-01";

/**
 * Bundles a Worker as wrangler does, into a manifest of Miniflare. It is given as `script`, its text, or as `file`.
 * `sailcheck` is the package that is installed in `project`, `.wasm` stays a module of its own, and `.toml` is text.
 *
 * @param {{ script?: string, file?: string, project?: string | undefined }} source
 */
export async function bundleWorker({ script, file, project }) {
  const modules = {};
  const asWrangler = {
    name: "as-wrangler",
    setup(bundler) {
      bundler.onResolve({ filter: /^sailcheck(\/|$)/ }, ({ path, kind, resolveDir }) => {
        const home = project ?? installed();
        return resolveDir === home ? undefined : bundler.resolve(path, { kind, resolveDir: home });
      });
      bundler.onResolve({ filter: /\.wasm$/ }, ({ path, resolveDir }) => {
        modules[basename(path)] = { type: "wasm", contents: readFileSync(join(resolveDir, path)) };
        return { path: `./${basename(path)}`, external: true };
      });
    },
  };
  const { outputFiles } = await build({
    stdin: file
      ? { contents: readFileSync(file), resolveDir: dirname(file), loader: "ts" }
      : { contents: script, resolveDir: scratch(), loader: "ts" },
    bundle: true,
    write: false,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
    loader: { ".toml": "text" },
    plugins: [asWrangler],
  });
  return { mainModule: "main.js", modules: { "main.js": { type: "esm", contents: outputFiles[0].text }, ...modules } };
}

const noNetwork = (request) => new Response(`no server stands in for ${request.url}`, { status: 502 });

/**
 * Starts Workers that share the KV namespace `SAILCHECK`. Requests go to the first. Each takes:
 *
 * - `script` or `file`, as for `bundleWorker`;
 * - `name`, `date` and `flags` (of compatibility), `env` (more of Miniflare's bindings) and `exports`;
 * - `outbound`, a function that answers its `fetch`, or one of Miniflare's outbound services. By default all get 502.
 *
 * Gives `{ miniflare, url, kv, logs, fetch(path, init), stop() }`. `logs` gathers `{ level, message }` of the console.
 */
export async function startWorkers(...workers) {
  const logs = [];
  const described = workers.map(
    async ({ name = "site", date, flags = [], env, exports, outbound = noNetwork, ...source }) => ({
      config: {
        name,
        compatibilityDate: date ?? COMPATIBILITY_DATE,
        compatibilityFlags: flags,
        manifest: await bundleWorker(source),
        ...(exports && { exports }),
        env: { SAILCHECK: { type: "kv", id: "sailcheck" }, ...env },
      },
      dev: { outboundService: typeof outbound === "function" ? { type: "fetcher", handler: outbound } : outbound },
    }),
  );
  const miniflare = new Miniflare({
    host: "127.0.0.1",
    port: 0,
    cf: false,
    telemetry: { enabled: false },
    enableDevRegistry: false,
    logRequests: false,
    handleStructuredLogs: ({ level, message }) => logs.push({ level, message }),
    workers: await Promise.all(described),
  });
  try {
    return {
      miniflare,
      url: await miniflare.ready,
      kv: await miniflare.getKVNamespace("SAILCHECK"),
      logs,
      fetch: (path, init) => miniflare.dispatchFetch(new URL(path, "https://site.example"), init),
      stop: () => miniflare.dispose(),
    };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
