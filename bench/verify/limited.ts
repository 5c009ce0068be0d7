// What the benchmarks of rate limits share: a site whose limit refuses nobody, and its load.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { type Figure, quick, summarize } from "../js/report.ts";

export const CONFIG = `policy = { mode = "enforce" }
names = [{ origin = "example.net", services = ["FreeBot", "LimitedBot", "FloodBot"], category = "other" }]
rules = [
  { name = "limited", services = ["LimitedBot"], action = "limit", rate = "1000000/second" },
  { name = "flood", services = ["FloodBot"], action = "limit", rate = "100/day", per = "network" },
]`;

/** Takes the place of a test, for the functions that start servers. */
export class Servers {
  readonly #stops: (() => unknown)[] = [];

  after(stop: () => unknown): void {
    this.#stops.push(stop);
  }

  async stop(): Promise<void> {
    for (const stop of this.#stops.toReversed()) await stop();
  }
}

const SECONDS = quick ? 1 : 2;

/** The CPU time that a process takes for each request. Other work on the machine disturbs that less than a rate. */
export class CpuTimes {
  readonly #samples = new Map<string, number[]>();

  /** Runs `wrk`, and gives its rate. */
  async measure(name: string, pid: number | undefined, url: string, headers: string[]): Promise<number> {
    const nanos = (task: string) => Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8"), 10);
    const micros = () => readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanos(task) / 1000, 0);
    const before = micros();
    const rate = await wrk(url, headers);
    this.#samples.set(name, [...(this.#samples.get(name) ?? []), (micros() - before) / (rate * SECONDS)]);
    return rate;
  }

  /** In microseconds. */
  of(name: string): Figure {
    return summarize(this.#samples.get(name) ?? []);
  }
}

/** The headers of a crawler's request behind a proxy. */
export const asCrawler = (name: string): string[] => [
  `User-Agent: Mozilla/5.0 (compatible; ${name}/1.0; +https://example.net/bot)`,
  "X-Forwarded-For: 12.0.0.9",
  "X-Forwarded-Host: example.com",
  "X-Forwarded-Uri: /articles/2026/a-story",
];

/** Requests a second, from 64 connections. */
export async function wrk(url: string, lines: string[], options = [`-d${SECONDS}s`]): Promise<number> {
  const headers = lines.flatMap((header) => ["-H", header]);
  const { stdout } = await promisify(execFile)("wrk", ["-t1", "-c64", "--timeout", "30s", ...options, ...headers, url]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`requests failed:\n${stdout}`);
  return Number(stdout.match(/Requests\/sec:\s+(\S+)/)?.[1]);
}
