// Prints the size of each WebAssembly build with its JavaScript, and fails if one is over its limit.
// The limits are alarms for a dependency that came in by mistake. They are no reason to write slower code.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import manifest from "../../package.json" with { type: "json" };

const BUILDS = [
  { name: "small", entries: ["."], limit: 250_000 },
  { name: "small", entries: ["./workers"], limit: 250_000 },
  { name: "full", entries: ["./compile", "./refresher"], limit: 1_000_000 },
] as const;

const gzipped = (bytes: Uint8Array) => gzipSync(bytes, { level: 9 }).length;

console.log("\n### Sizes, bytes after gzip -9\n");
console.log("| Build | Entry points | wasm | JavaScript | Together | Target |\n| --- | --- | --: | --: | --: | --- |");
for (const { name, entries, limit } of BUILDS) {
  const contents = entries.map((entry) => `export * from "${manifest.exports[entry].workerd}";`).join("");
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    minify: true,
    format: "esm",
    external: ["*.wasm"],
    write: false,
    // The package's chunks have no side effects, so a bare import of one is rightly dropped.
    logOverride: { "ignored-bare-import": "silent" },
  });
  const script = outputFiles.reduce((sum, file) => sum + gzipped(file.contents), 0);
  const wasm = gzipped(readFileSync(`js/dist/workerd/sailcheck-${name}.wasm`));
  const holds = wasm + script < limit;
  const names = entries.map((entry) => `\`${manifest.name + entry.slice(1)}\``).join(", ");
  console.log(
    `| ${name} | ${names} | ${wasm} | ${script} | ${wasm + script} | < ${limit}${holds ? "" : ", **missed**"} |`,
  );
  if (!holds) process.exitCode = 1;
}

const FILTER_LIMIT = 1_000_000;
const filter = gzipped(readFileSync("dist/sailcheck-filter.wasm"));
console.log(`| filter | | ${filter} | | ${filter} | < ${FILTER_LIMIT}${filter < FILTER_LIMIT ? "" : ", **missed**"} |`);
if (filter >= FILTER_LIMIT) process.exitCode = 1;
