// A small and a large input for each command. The large ones are close to the limits that the manual states.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { shared } from "../../tests/support/environment.mjs";
import { quick } from "../js/report.ts";

/** How many of something a large input has. */
export const many = (count: number): number => (quick ? count / 100 : count);

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

/** Public prefixes that cannot be merged. */
const prefix = (index: number): string => `${11 + (index >> 15)}.${(index >> 7) & 255}.${(index & 127) * 2}.0/24`;

function document(services: number, firstPrefix: number, modified: string): string {
  const service = (index: number) => {
    const prefixes = Array.from({ length: 50 }, (_, at) => prefix(firstPrefix + 50 * index + at));
    return `[[services]]\nname = "Bot-${index}"\nexhaustive = true\nipv4_prefixes = ${JSON.stringify(prefixes)}`;
  };
  const expires = new Date(Date.now() + 7 * 86_400_000).toISOString();
  const head = `schema = "draft-kelley-webbotauth-sail-00"\nmodified = ${modified}\nexpires = ${expires}\n`;
  return head + lines(services, service);
}

const CATALOGUE = '[catalogue]\ncategories = ["all"]\n';

const rule = (name: string, keys: string): string => `[[rules]]\nname = "${name}"\n${keys}`;

const noTraining = rule("no-training", 'categories = ["ai-training"]\naction = "reject"\n');

/** The rules of a host with many customers: closed folders, and a rate limit for each site. */
function customerRule(index: number): string {
  const action =
    index % 2 === 0
      ? `categories = ["ai-training", "seo"]\npaths = ["/customers/${index}/*"]\naction = "reject"`
      : `hosts = ["site-${index}.example"]\naction = "limit"\nrate = "60/minute"`;
  return rule(`customer-${index}`, action);
}

/** Writes the inputs into the working folder. */
export function writeInputs(): void {
  const headers = ["browsers", "bots"].flatMap((kind) =>
    readFileSync(shared(`data/user-agents/${kind}.txt`), "utf8")
      .split("\n")
      .filter(Boolean),
  );
  const request = (index: number) =>
    JSON.stringify({ ip: prefix(index).replace(".0/24", ".7"), userAgent: headers[index % headers.length], path: "/" });
  const files = {
    "small.toml": CATALOGUE + noTraining,
    "large.toml": CATALOGUE + lines(many(10_000), customerRule),
    "small-old.sail": document(1, 0, "2026-01-01T00:00:00Z"),
    "small.sail": document(1, 1, "2026-02-01T00:00:00Z"),
    "large-old.sail": document(many(500), 0, "2026-01-01T00:00:00Z"),
    "large.sail": document(many(500), 10, "2026-02-01T00:00:00Z"),
    "large.list": lines(many(20_000), prefix),
    "small.robots": "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\n",
    "large.robots": `User-agent: *\n${lines(many(5000), (index) => `Disallow: /archive/${index}/`)}`,
    "small.requests": lines(100, request),
    "large.requests": lines(many(200_000), request),
    "small.agents": "Claude-Agent/1.0 (+https://claude.com/bot)\n",
    "large.agents": lines(many(100_000), (index) => `Bot-${index}/1.0 (+https://claude.com/bot/${index})`),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(name, text);
  copyFileSync(shared("data/ip-lists/google-common-crawlers.json"), "small.list");
  copyFileSync(shared("data/logs/apache-combined.log"), "small.log");
}
