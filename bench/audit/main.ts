// How fast `sailcheck audit` reads, and in how much memory. It fails on a wrong count or past the memory limit.
//
//   node bench/audit/main.ts COMMAND WORKLOADS [--quick]
//
// Each log goes through a pipe. The time is the command's own CPU time, user and system, by GNU time.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { allDistinct, formats, fromFile, fromSamples, type Log, oneLongLine, type Workload } from "./logs.ts";

const MEMORY_LIMIT_MB = 100;

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const [command, workloads] = positionals;
assert(command && workloads, "usage: main.ts COMMAND WORKLOADS [--quick]");
assert(has("time"), "this benchmark needs GNU time on PATH, which Debian has in the package `time`");

const workload: Workload = JSON.parse(readFileSync(join(workloads, "catalogue.json"), "utf8"));
const audit = [command, "audit", "-", "--bundle", join(workloads, "catalogue.bundle"), "--format", "json"];
const realLog = resolve(import.meta.dirname, "../../../shared/data/logs/apache-combined.log");
const names = workload.names.map(({ name }) => name);
const { mix } = workload.requests;
assert(mix[0], "the workload has no requests");

const unit = values.quick ? 5000 : 1_000_000;
const longLine = values.quick ? 2 * MEMORY_LIMIT_MB : 2048;
const logs: [string, Log][] = [
  ["Real combined log, repeated", fromFile(realLog, unit)],
  ["The same, ten times as long", fromFile(realLog, 10 * unit)],
  ["Mix with 10% claims, combined", fromSamples(mix, formats.combined, unit)],
  ["The mix, gzip", fromSamples(mix, formats.combined, unit, { gzip: true })],
  ["The mix, Caddy JSON", fromSamples(mix, formats.caddy, unit)],
  ["Every network, header and time distinct", allDistinct(names, unit)],
  ["The same, ten times as long", allDistinct(names, 10 * unit)],
  ["All distinct, with headers of 1 KB", allDistinct(names, unit, " padding".repeat(120))],
  [`One line of ${longLine} MiB`, oneLongLine(longLine, mix[0])],
];

console.log(`### \`sailcheck audit\`, ${names.length} names, one core\n`);
console.log("| Log | Lines | MB read | CPU seconds | Lines a second | Peak memory, MB |");
console.log("| --- | ---: | ---: | ---: | ---: | ---: |");
for (const [title, log] of logs) {
  const run = await measure(audit, log);
  const report = JSON.parse(run.output);
  assert.deepEqual([report.lines, report.skipped], [log.lines, log.skipped], title);
  if (log.confirmed !== undefined) assert.equal(report.claims.confirmed, log.confirmed, title);
  printRow(title, log, run);
  assert(run.megabytes < MEMORY_LIMIT_MB, `${title}: over ${MEMORY_LIMIT_MB} MB`);
}

// GoAccess verifies nothing and reports much else. It shows what reading a log usually costs.
if (has("goaccess")) {
  const log = fromFile(realLog, unit);
  const goaccess = ["goaccess", "-", "--no-global-config", "--log-format=COMBINED", "--no-progress", "--output=json"];
  printRow("GoAccess on the real log", log, await measure(goaccess, log));
} else {
  console.log("\nGoAccess is not on PATH, so its row was skipped.");
}
console.log();

interface Run {
  output: string;
  bytes: number;
  seconds: number;
  megabytes: number;
}

async function measure(commandLine: string[], log: Log): Promise<Run> {
  const child = spawn("time", ["--format=%U %S %M", ...commandLine]);
  let bytes = 0;
  function* counted() {
    for (const chunk of log.chunks()) {
      bytes += chunk.length;
      yield chunk;
    }
  }
  // If the command stops reading, its own message says more than the broken pipe.
  const sent = pipeline(counted(), child.stdin).catch(() => {});
  const [output, errors, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
    sent,
  ]);
  assert.equal(status, 0, errors);
  const [user = NaN, system = NaN, kibibytes = NaN] = errors.trim().split(/\s/).slice(-3).map(Number);
  return { output, bytes, seconds: user + system, megabytes: (kibibytes * 1024) / 1e6 };
}

function printRow(title: string, { lines, skipped }: Log, { bytes, seconds, megabytes }: Run): void {
  const whole = (number: number) => Math.round(number).toLocaleString("en");
  const rate = skipped > 0 ? "–" : whole(Number((lines / seconds).toPrecision(3)));
  console.log(
    `| ${[title, whole(lines), whole(bytes / 1e6), seconds.toFixed(2), rate, whole(megabytes)].join(" | ")} |`,
  );
}

function has(program: string): boolean {
  return spawnSync(program, ["--version"]).status === 0;
}
