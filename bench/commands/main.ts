// The time and memory of each command, from its start to its exit, on a small and a large input.
//
//   node bench/commands/main.ts COMMAND [--quick]
//
// It runs again inside a network namespace, where one local server stands in for every operator.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { skipWithoutStandIn, withStandIn } from "../../tests/docs/isolation.mjs";
import { scratch } from "../../tests/support/environment.mjs";
import { printHead, printRow, quick, summarize } from "../js/report.ts";
import { writeInputs } from "./inputs.ts";

const RUNS = quick ? 1 : 5;
const PAGE = "https://developer.amazon.com/amazonbot/ip-addresses/";
const GOOGLEBOT = "--ip 66.249.66.1 --user-agent Googlebot/2.1 --url https://site-1.example/";

const command = resolve(String(process.argv[2]));

interface Job {
  title: string;
  /** `SIZE` stands for `small` or `large`. */
  line: string;
  /** Puts the files back as they were before the first run. */
  prepare?(size: string): void;
  hasLargeInput: boolean;
}

const remove = (name: string) => () => {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(name + suffix, { force: true });
};
const copy = (extension: string) => (size: string) => copyFileSync(`${size}.${extension}`, `copy.${extension}`);

const sized = (title: string, line: string, prepare?: Job["prepare"]): Job => ({
  ...single(title, line, prepare),
  hasLargeInput: true,
});
const single = (title: string, line: string, prepare?: Job["prepare"]): Job => ({
  title,
  line,
  prepare,
  hasLargeInput: false,
});

const SITE = "--config SIZE.toml --state site.db --out SIZE.bundle";

const JOBS: Job[] = [
  single("`init`", "init --force"),
  single("`catalogue`", "catalogue"),
  single("`completions`", "completions bash"),
  sized("`sync`, the first time", `sync ${SITE}`, remove("site.db")),
  sized("`sync`, with nothing due", `sync ${SITE}`),
  single("`status`", "status --state site.db"),
  sized("`compile`", `compile ${SITE}`),
  sized("`check`", `check --bundle SIZE.bundle ${GOOGLEBOT}`),
  sized("`check --batch`", "check --bundle small.bundle --no-dns --batch SIZE.requests"),
  sized("`audit` of a short log, as HTML", "audit small.log --bundle SIZE.bundle --no-dns --format html"),
  sized("`robots --update`", "robots --config SIZE.toml --host site-1.example --update copy.robots", copy("robots")),
  sized("`lint`", "lint SIZE.sail"),
  sized("`diff`", "diff SIZE-old.sail SIZE.sail"),
  sized("`import`", "import SIZE.list --service ExampleBot"),
  sized("`renew`", "renew copy.sail", copy("sail")),
  single("`probe`", "probe claude.com"),
  single("`snapshot`", `snapshot ${PAGE} --state pages.db`, remove("pages.db")),
  sized("`discover`", "discover SIZE.agents --state found.db", remove("found.db")),
];

interface Run {
  milliseconds: number;
  megabytes: number;
}

/** `sync` and `status` exit with 1, because the stand-in lacks some of the catalogue's lists. */
function run({ line, prepare }: Job, size: string): Run {
  prepare?.(size);
  const words = ["--format=%M", "--output=memory", command, ...line.replaceAll("SIZE", size).split(" ")];
  const start = performance.now();
  const { status, stderr } = spawnSync("time", words, {
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    maxBuffer: 2 ** 28,
  });
  const milliseconds = performance.now() - start;
  assert(status === 0 || (status === 1 && /^(sync|status)/.test(line)), `${line}, ${size}: ${stderr.slice(-2000)}`);
  return { milliseconds, megabytes: Number(readFileSync("memory", "utf8").trim().split("\n").at(-1)) / 1000 };
}

/** The time until `serve` says where it listens, which is when it answers with the site's rules. */
async function startServe(size: string): Promise<Run> {
  const start = performance.now();
  const server = spawn(command, ["serve", "--config", `${size}.toml`, "--state", "site.db", "--listen", "127.0.0.1:0"]);
  let said = "";
  for await (const chunk of server.stderr.iterator({ destroyOnReturn: false })) {
    said += chunk;
    if (/127\.0\.0\.1:\d+/.test(said)) break;
  }
  const bundle = await fetch(`http://${/127\.0\.0\.1:\d+/.exec(said)}/bundle`);
  assert.equal(bundle.status, 200, said);
  const milliseconds = performance.now() - start;
  const megabytes = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1]) / 1000;
  server.kill("SIGKILL");
  await once(server, "exit");
  return { milliseconds, megabytes };
}

async function cells(measure: () => Run | Promise<Run>): Promise<string[]> {
  const runs: Run[] = [];
  while (runs.length < RUNS) runs.push(await measure());
  return (["milliseconds", "megabytes"] as const).map((key) => summarize(runs.map((it) => it[key])).median.toFixed(0));
}

async function measureAll(): Promise<void> {
  process.chdir(scratch());
  writeInputs();
  printHead("The commands", ["Command", "Small input, ms", "MB", "Large input, ms", "MB"]);
  for (const job of JOBS) {
    const small = await cells(() => run(job, "small"));
    printRow(job.title, ...small, ...(job.hasLargeInput ? await cells(() => run(job, "large")) : ["", ""]));
  }
  printRow(
    "`serve`, until it answers",
    ...(await cells(() => startServe("small"))),
    ...(await cells(() => startServe("large"))),
  );
}

if (process.env.SAILCHECK_BENCH_IS_ISOLATED) {
  await measureAll();
} else if (skipWithoutStandIn()) {
  console.error(`The benchmark of the commands is skipped: ${skipWithoutStandIn()}.`);
} else {
  const script = [process.execPath, ...process.argv.slice(1)].map((word) => `'${word}'`).join(" ");
  const [program = "", ...words] = withStandIn(script, { otherUrls: [PAGE], sailcheck: command });
  const env = { ...process.env, SAILCHECK_BENCH_IS_ISOLATED: "1" };
  const { status } = spawnSync(program, words, { stdio: "inherit", env });
  process.exitCode = status ?? 1;
}
