// The main job, which every kind of installation must do: from a document to verdicts.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const DOCUMENT = `
schema = "draft-kelley-webbotauth-sail-00"
modified = 2020-01-01T00:00:00Z
expires_after = 86400
services = [{ name = "ExampleBot", exhaustive = true, ipv4_prefixes = ["192.0.2.0/24"] }]
`;

export const CONFIG = `
example = true
publishers = [{ origin = "https://example.com", services = ["ExampleBot"], file = "example.toml", received = "mtime" }]
`;

export const REQUESTS = [
  { ip: "192.0.2.1", userAgent: "ExampleBot/1.0" },
  { ip: "203.0.113.9", userAgent: "ExampleBot/1.0" },
  { ip: "203.0.113.9", userAgent: "Mozilla/5.0" },
];

export const OUTCOMES = "confirmed refuted no-claim";

/** Writes job.js, whose `job()` gives the outcomes, and main.js, which prints them. */
export function writeJob(folder) {
  const job = `
    import { Verifier } from "sailcheck";
    import { compile } from "sailcheck/compile";

    export function job() {
      const url = "https://example.com/.well-known/sail";
      const copy = { url, body: ${JSON.stringify(DOCUMENT)}, received: Date.now() };
      const verifier = Verifier.fromBundle(compile(${JSON.stringify(CONFIG)}, [copy]).bundle);
      return ${JSON.stringify(REQUESTS)}.map(({ ip, userAgent }) => verifier.verify(ip, userAgent).outcome).join(" ");
    }`;
  writeFileSync(join(folder, "job.js"), job);
  writeFileSync(join(folder, "main.js"), 'import { job } from "./job.js"; console.log(job());');
  return folder;
}
