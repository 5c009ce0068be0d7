// Reads the conformance table for the front ends' tests. README.md describes its rows.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { shared, skipWithoutShared } from "../support/environment.mjs";

export const read = (name) => parse(readFileSync(join(import.meta.dirname, name), "utf8"));

const parameters = (values) =>
  Object.entries(values)
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}="${value}"`);

/** The `Sailcheck-Verdict` of a verdict. */
export const headerOf = ({
  outcome,
  origin,
  service,
  category,
  reasons,
  mention,
  evidence,
  rule,
  signature,
  signer,
  observed,
}) =>
  [
    outcome,
    ...parameters({ origin, service, category, reasons: reasons.join(" ") }),
    ...(mention ? ["mention"] : []),
    ...parameters({ evidence: evidence !== "address" && evidence, rule, signature, signer, observed }),
  ].join(";");

function readCase(suite, row) {
  const verdict = {
    outcome: row.outcome,
    origin: row.service ? (row.origin ?? suite.origin) || null : null,
    service: row.service ?? null,
    category: row.category ?? null,
    reasons: row.reasons ?? [],
    mention: row.mention ?? false,
    action: row.action ?? "allow",
    evidence: row.evidence ?? (row.outcome === "confirmed" ? "address" : null),
    rule: row.matched ?? null,
    signature: null,
    signer: null,
    status: row.action ? (row.status ?? 403) : null,
    observed: row.observed ?? null,
  };
  const { ip, user_agent: userAgent, host, path = "/", rule, claims, queries, response } = row;
  const name = `${rule}: ${JSON.stringify(userAgent)} from ${JSON.stringify(ip)} for ${host ?? ""}${path}`;
  const url = host && `https://${host}${path}`;
  return { name, ip, userAgent, host, path, url, verdict, header: headerOf(verdict), claims, queries, response };
}

/** A site with its cases, from what a file of `verdicts/` holds. */
export function makeSuite(name, suite) {
  /** The copies, as `compile` of the npm package takes them, at a time in milliseconds. */
  const sources = (now) =>
    suite.sources.map(({ url, body, shared: name, age = 0 }) => ({
      url,
      body: name ? readFileSync(shared(name)) : Buffer.from(body),
      received: now - age * 1000,
    }));

  /** Writes the same site into a folder, with local files, for `sailcheck compile`. Returns the configuration's path. */
  function writeSite(folder, now) {
    const config = parse(suite.config);
    for (const [index, { url, body, received }] of sources(now).entries()) {
      const file = `source-${index}`;
      writeFileSync(join(folder, file), body);
      if (config.catalogue) {
        config.catalogue.copies = [...(config.catalogue.copies ?? []), { url, file, received: new Date(received) }];
      }
      for (const entry of config.publishers?.filter(({ origin }) => url === `${origin}/.well-known/sail`) ?? []) {
        Object.assign(entry, { file, received: new Date(received) });
      }
      for (const entry of config.robots?.filter((entry) => entry.url === url) ?? []) {
        delete entry.url;
        entry.file = file;
      }
      for (const entry of config.lists?.filter(({ urls }) => urls?.includes(url)) ?? []) {
        const urls = entry.urls.filter((other) => other !== url);
        Object.assign(entry, { urls, files: [...(entry.files ?? []), file], received: new Date(received) });
      }
    }
    writeFileSync(join(folder, "sailcheck.toml"), stringify(config));
    return join(folder, "sailcheck.toml");
  }

  return {
    name,
    skip: suite.sources.some((source) => source.shared) && skipWithoutShared(),
    config: suite.config,
    sources,
    writeSite,
    cases: suite.cases.map((row) => readCase(suite, row)),
  };
}

/** Each is one site with requests and their verdicts. */
export const suites = readdirSync(join(import.meta.dirname, "verdicts")).map((file) =>
  makeSuite(file.replace(".toml", ""), read(`verdicts/${file}`)),
);

const { head, documents: rows } = read("documents.toml");

/** Each is a document, whether it is valid, and the codes that its diagnostics must include. */
export const documents = rows.map(({ rule, about, text, whole, example = false, error, warning }) => ({
  name: `${rule}: ${about}`,
  text: whole ?? head + text,
  example,
  valid: !error,
  codes: [error, warning].filter(Boolean),
}));

/** Holds an answer over HTTP against the `response` of a case, if it has one. */
export function assertResponse({ headers, body }, { name, response }) {
  for (const [key, expected] of Object.entries(response ?? {})) {
    assert.equal(key === "body" ? String(body) : headers[key], expected, `${name}: ${key}`);
  }
}

/** A claim of an explanation, as a case's `claims` write it. */
export const describeClaim = ({ service, outcome, governingPrefix, mention }) =>
  `${service} ${outcome} ${governingPrefix}${mention ? " mention" : ""}`;
