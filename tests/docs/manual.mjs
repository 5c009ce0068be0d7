// Reads the blocks of a guide, and runs its commands as a reader would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { command, root } from "../support/environment.mjs";

/** For each `##` heading of a page, the texts of its code blocks by language. */
export function sectionsOf(page) {
  const [, ...sections] = readFileSync(join(root, page), "utf8").split(/^## /m);
  return new Map(
    sections.map((section) => {
      const blocks = {};
      for (const [, language, code] of section.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
        blocks[language] = [...(blocks[language] ?? []), code];
      }
      return [section.split("\n", 1)[0], blocks];
    }),
  );
}

/** Runs a script with the built command on PATH. It does not block, since the test's own servers must answer it. */
export async function runScript(script, { cwd, env }) {
  const PATH = [dirname(command), process.env.PATH].join(delimiter);
  const child = spawn("bash", ["-ec", script], { cwd, env: { ...process.env, PATH, ...env } });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
  return stdout;
}

/** Runs each `$` line of a console block. The output must end as the page shows, where `…` stands for earlier lines. */
export async function runConsole(block, run) {
  const exchanges = block.split(/^\$ /m).slice(1);
  assert.ok(exchanges.length > 0, block);
  for (const exchange of exchanges) {
    const [line, ...shown] = exchange.trimEnd().split("\n");
    const printed = (await run(line)).trimEnd().split("\n");
    if (shown[0] === "…") assert.deepEqual(printed.slice(1 - shown.length), shown.slice(1), line);
    else assert.deepEqual(printed, shown, line);
  }
}

/** Each crawler comes from an address in its list below. The addresses that the guides show are the operators' own. */
export const googlebot = { peer: "66.249.66.1", userAgent: "Googlebot/2.1" };
export const gptbot = { peer: "11.0.2.9", userAgent: "GPTBot/1.2" };
export const stripe = { peer: "3.18.12.63", userAgent: "Stripe/1.0" };
export const browser = { peer: "12.0.0.10", userAgent: "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Firefox/140.0" };

const jafar = (ipv4Prefix) => JSON.stringify({ creationTime: "2026-01-01T00:00:00Z", prefixes: [{ ipv4Prefix }] });

const LISTS = {
  "https://developers.google.com/static/crawling/ipranges/common-crawlers.json": jafar("66.249.66.0/27"),
  "https://openai.com/gptbot.json": jafar("11.0.2.0/24"),
  "https://stripe.com/files/ips/ips_webhooks.txt": `${stripe.peer}\n`,
};

/** Gives the configuration in a folder local copies of those crawlers' lists, so that nothing needs to fetch them. */
export function addLocalLists(folder) {
  for (const [index, [url, list]] of Object.entries(LISTS).entries()) {
    const file = join(folder, `list-${index}`);
    writeFileSync(file, list);
    const copy = `\n[[catalogue.copies]]\nurl = "${url}"\nfile = "${file}"\nreceived = "mtime"\n`;
    appendFileSync(join(folder, "sailcheck.toml"), copy);
  }
}

/** On a busy machine, the default wait could end before the test's resolver has answered. */
export const PATIENT_DNS = "\n[dns]\nwait_ms = 5000\n";

/** Replaces the line of the configuration that sets the same key, as a reader who edits the file does. */
export function replaceLine(folder, line) {
  const path = join(folder, "sailcheck.toml");
  const [before, setting] = [readFileSync(path, "utf8"), RegExp(`^${line.split(" ")[0]} = .*`, "m")];
  assert.match(before, setting);
  writeFileSync(path, before.replace(setting, line.trim()));
}
