// A site with the workload's crawlers and a policy of its own, which the command compiles.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Workload } from "./logs.ts";

const NOW = "2026-12-01T00:00:00Z";

const LIMITS = [
  '{ name = "crawlers", action = "limit", rate = "60/minute" }',
  '{ name = "scripts", categories = ["tool", "unknown"], action = "limit", rate = "10/second", per = "network" }',
];

export const ROBOTS = "User-agent: *\nDisallow: /files/\nDisallow: /*?flav=\nDisallow: /*.html$\nAllow: /files/blog\n";

/** Each rule closes one folder to one crawler. */
export function manyRules({ names }: Workload, count: number): string[] {
  return Array.from({ length: count }, (_, number) => {
    const { name } = names[number % names.length] ?? {};
    return `{ name = "rule-${number}", services = ["${name}"], paths = ["/blog/${number}/*"], action = "reject" }`;
  });
}

/** Gives the path of a bundle that has those rules, or else a limit for every crawler and one for every script. */
export function compile(command: string, folder: string, { names, lists }: Workload, rules = LIMITS): string {
  for (const [index, list] of lists.entries()) writeFileSync(join(folder, `${index}.txt`), list.join("\n"));
  const entries = names.map(({ name, origin, list, exhaustive }) => {
    const crawler = `origin = "${origin}"\nservices = ["${name}"]\n`;
    const source = `files = ["${list}.txt"]\nreceived = ${NOW}\nexhaustive = ${exhaustive}\n`;
    return lists[list]?.length ? `[[lists]]\n${crawler}${source}` : `[[names]]\n${crawler}`;
  });
  const [config, bundle] = [join(folder, "sailcheck.toml"), join(folder, `${rules.length}.bundle`)];
  writeFileSync(config, `rules = [${rules.join(",\n")}]\n${entries.join("")}`);
  execFileSync(command, ["compile", "--config", config, "--out", bundle, "--now", NOW], {
    stdio: "pipe",
    encoding: "utf8",
  });
  return bundle;
}
