// How fast `sailcheck audit` reads, and in how much memory. It fails on a wrong count or past the memory limit.
//
//   node bench/audit/main.ts COMMAND WORKLOADS [--quick]
//
// Each log is a file in the page cache, the largest of 2.3 GB. Times are the least of some runs, and DNS is not asked.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { allDistinct, formats, fromFile, fromSamples, type Log, oneLongLine, type Workload } from "./logs.ts";
import { compile, manyRules, ROBOTS } from "./policy.ts";

const MEMORY_LIMIT_MB = 100;

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const [command, workloads] = positionals;
assert(command && workloads, "usage: main.ts COMMAND WORKLOADS [--quick]");
assert(has("time"), "this benchmark needs GNU time on PATH, which Debian has in the package `time`");

const folder = mkdtempSync(join(tmpdir(), "sailcheck-"));
process.once("exit", () => rmSync(folder, { recursive: true }));
const file = join(folder, "log");

const workload: Workload = JSON.parse(readFileSync(join(workloads, "catalogue.json"), "utf8"));
const auditBy = (bundle: string) => [command, "audit", file, "--bundle", bundle, "--no-dns", "--format", "json"];
const audit = auditBy(join(workloads, "catalogue.bundle"));
const realLog = resolve(import.meta.dirname, "../../../shared/data/logs/apache-combined.log");
const names = workload.names.map(({ name }) => name);
const { mix } = workload.requests;
const genuine = mix.find(({ outcome }) => outcome === "confirmed");
assert(genuine, "the workload has no confirmed request");

// GoAccess verifies nothing and reports much else. It shows what reading a log usually costs.
const grep: Peer = ["`grep -ciE` for three names", ["grep", "-ciE", "googlebot|bingbot|gptbot", file]];
const goaccess: Peer = ["GoAccess", ["goaccess", file, "--no-global-config", "--log-format=COMBINED", "--output=json"]];
const jq: Peer = ["`jq` selecting one field", ["jq", ".status", file]];
const oneCore: Peer = ["`audit` on one core", ["taskset", "--cpu-list", "0", ...audit]];

const robots = join(folder, "robots.txt");
writeFileSync(robots, ROBOTS);
const ruleCount = values.quick ? 100 : 10_000;
const withRules: Peer = [
  `\`audit\` with ${ruleCount.toLocaleString("en")} rules`,
  auditBy(compile(command, folder, workload, manyRules(workload, ruleCount))),
];
const withLimits: Peer = [
  "`audit` with limits for all crawlers and scripts, and robots.txt",
  [...auditBy(compile(command, folder, workload)), "--robots", robots],
];

const unit = values.quick ? 5000 : 1_000_000;
const longLine = values.quick ? 8 : 512;
const logs: [string, Log, ...Peer[]][] = [
  ["Real combined log, repeated", fromFile(realLog, unit), grep, withRules, withLimits, oneCore, goaccess],
  ["The same, ten times as long", fromFile(realLog, 10 * unit), grep, withRules, withLimits],
  ["Mix with 10% claims, combined", fromSamples(mix, formats.combined, unit)],
  ["The mix, gzip", fromSamples(mix, formats.combined, unit, { gzip: true })],
  ["The mix, Caddy JSON", fromSamples(mix, formats.caddy, unit), jq],
  ["Every network, header, path and time distinct", allDistinct(genuine, names, unit), withLimits],
  ["The same, with headers of 1 KB", allDistinct(genuine, names, unit / 2, " padding".repeat(120))],
  [`One line of ${longLine} MiB`, oneLongLine(longLine, genuine)],
];

console.log(`### \`sailcheck audit\`, ${names.length} names, ${availableParallelism()} cores\n`);
console.log(
  "| Log | Lines | MB read | Seconds | CPU seconds | Lines a second | Peak memory, MB | `audit` is as fast |",
);
console.log("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
for (const [title, log, ...peers] of logs) {
  rmSync(file, { force: true });
  for (const chunk of log.chunks()) appendFileSync(file, chunk);
  const run = fastest(audit);
  const report = JSON.parse(run.output);
  assert.deepEqual([report.lines, report.skipped], [log.lines, log.skipped], title);
  if (log.confirmed !== undefined) assert.equal(report.claims.confirmed, log.confirmed, title);
  printRow(title, log, run, "");
  assert(run.megabytes < MEMORY_LIMIT_MB, `${title}: over ${MEMORY_LIMIT_MB} MB`);

  for (const [name, commandLine] of peers.filter(([, [program = ""]]) => has(program))) {
    const peer = fastest(commandLine);
    printRow(`… by ${name}`, log, peer, `${(peer.seconds / run.seconds).toFixed(2)} times`);
    if (commandLine[0] === command) assert(peer.megabytes < MEMORY_LIMIT_MB, `${name}: over ${MEMORY_LIMIT_MB} MB`);
  }
}
console.log();
for (const program of ["goaccess", "jq"].filter((program) => !has(program))) {
  console.log(`\`${program}\` is not on PATH, so its row was skipped.\n`);
}

type Peer = [name: string, commandLine: string[]];

interface Run {
  output: string;
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

/** Up to five runs, and as many as start within four seconds. */
function fastest(commandLine: string[]): Run {
  const end = performance.now() + (values.quick ? 0 : 4000);
  let best = measure(commandLine);
  for (let runs = 1; runs < 5 && performance.now() < end; runs++) {
    const run = measure(commandLine);
    best = { ...(run.seconds < best.seconds ? run : best), megabytes: Math.max(run.megabytes, best.megabytes) };
  }
  return best;
}

function measure(commandLine: string[]): Run {
  // In this locale, grep is at its fastest.
  const options = { encoding: "utf8", maxBuffer: 2 ** 30, env: { ...process.env, LC_ALL: "C" } } as const;
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync("time", ["--format=%U %S %M", ...commandLine], options);
  const seconds = (performance.now() - start) / 1000;
  assert.equal(status, 0, stderr);
  const [user = NaN, system = NaN, kibibytes = NaN] = stderr.trim().split(/\s/).slice(-3).map(Number);
  return { output: stdout, seconds, cpuSeconds: user + system, megabytes: (kibibytes * 1024) / 1e6 };
}

function printRow(title: string, { lines, skipped }: Log, run: Run, comparison: string): void {
  const whole = (number: number) => Math.round(number).toLocaleString("en");
  const rate = skipped > 0 ? "–" : whole(Number((lines / run.seconds).toPrecision(3)));
  const times = [run.seconds, run.cpuSeconds].map((seconds) => seconds.toFixed(2));
  const cells = [
    title,
    whole(lines),
    whole(statSync(file).size / 1e6),
    ...times,
    rate,
    whole(run.megabytes),
    comparison,
  ];
  console.log(`| ${cells.join(" | ")} |`);
}

function has(program: string): boolean {
  return spawnSync(program, ["--version"]).status === 0;
}
