// Writes the explorer's static files. Usage: build.ts FOLDER

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { policy } from "./policy.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: build.ts FOLDER");
const source = (path: string) => resolve(import.meta.dirname, "..", path);

/** core.js is a script of its own, so that the worker fetches the WebAssembly while the large script still loads. */
const separateCore: Plugin = {
  name: "separate-core",
  setup: (build) => build.onResolve({ filter: /^\.\/core\.ts$/ }, () => ({ path: "./core.js", external: true })),
};

const { metafile } = await build({
  entryPoints: [
    { in: source("src/main.ts"), out: "explorer" },
    { in: source("src/core.ts"), out: "core" },
    { in: source("src/worker.ts"), out: "worker" },
    { in: source("styles/index.css"), out: "explorer" },
  ],
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".woff2": "file" },
  assetNames: "[name]",
  metafile: true,
  plugins: [separateCore],
});

// The licences of what is bundled ask that their text goes with it.
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const licences = [...new Set(packages)].sort().map((path) => {
  return `${path.split("node_modules/").at(-1)}\n\n${readFileSync(join(path, "LICENSE"), "utf8")}`;
});
writeFileSync(join(folder, "licences.txt"), licences.join("\n\n"));

copyFileSync(source("../dist/wasm/explorer/sailcheck-explorer.wasm"), join(folder, "explorer.wasm"));
copyFileSync(source("icon.svg"), join(folder, "icon.svg"));
writeFileSync(join(folder, "index.html"), readFileSync(source("index.html"), "utf8").replace("POLICY", policy));
