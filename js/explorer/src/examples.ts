// The examples. Their dates are relative to today, so that no example ever expires.

import { DAY, HOUR } from "./format.ts";
import { newState, type Request, type State, settings } from "./state.ts";

interface Example {
  title: string;
  document: string;
  /** An earlier version to compare it with. */
  old?: string;
  request?: Request;
}

export function stateOf({ title, document, old, request }: Example): State {
  return newState(dated(document), `the example “${title}”`, {
    example: title,
    automatic: settings,
    origin: "https://example.com",
    exampleMode: true,
    request,
    ...(old && { old: { text: dated(old), source: "an earlier version of this example" }, tab: "comparison" }),
  });
}

/** Replaces each `{DAYS}` with the time that many days from now. */
function dated(text: string) {
  const now = Math.floor(Date.now() / HOUR) * HOUR;
  const inDays = (days: number) => new Date(now + days * DAY).toISOString().replace(".000", "");
  return new TextEncoder().encode(text.replaceAll(/\{(-?\d+)\}/g, (_, days) => inDays(Number(days))));
}

const head = (modified: number, expires: number) => `schema = "draft-kelley-webbotauth-sail-00"
modified = {${modified}}
expires = {${expires}}
`;

const harbour = `${head(-3, 7)}
# The main pool, shared by two services.
[[prefix_sets]]
name = "fleet"
exclusive = true
ipv4_prefixes = ["192.0.2.0/24"]
ipv6_prefixes = ["2001:db8:100::/40"]

# A longer prefix overrides the prefix around it.
[[prefix_sets]]
name = "previews"
ipv4_prefixes = ["192.0.2.192/26", "203.0.113.0/27"]

# Ours, but nothing sends from here.
[[prefix_sets]]
name = "reserve"
exclusive = true
ipv4_prefixes = ["198.51.100.0/25"]

[[services]]
name = "HarbourBot"
exhaustive = true
prefix_sets = ["fleet"]

[[services]]
name = "Harbour-Images"
exhaustive = true
prefix_sets = ["fleet", "previews"]

# It also runs in places that we do not list.
[[services]]
name = "Harbour-Preview"
prefix_sets = ["previews"]
`;

const smallest = `${head(0, 14)}
[[services]]
# The name that it sends in User-Agent.
name = "ExampleBot"
ipv4_prefixes = ["192.0.2.0/24"]
ipv6_prefixes = ["2001:db8::/48"]
# True only if it never sends from anywhere else.
exhaustive = true
`;

const nested = `${head(-1, 7)}
# Only the longest prefix that contains an address counts.
# Click a box in the map, or test an address in each.
[[prefix_sets]]
name = "campus"
ipv4_prefixes = ["198.51.100.0/24"]
ipv6_prefixes = ["2001:db8::/32"]

[[prefix_sets]]
name = "lab"
exclusive = true
ipv4_prefixes = ["198.51.100.128/25"]
ipv6_prefixes = ["2001:db8:4000::/36"]

[[prefix_sets]]
name = "quarantine"
exclusive = true
ipv4_prefixes = ["198.51.100.224/28"]

[[services]]
name = "LibraryBot"
prefix_sets = ["campus"]

[[services]]
name = "LabCrawler"
exhaustive = true
prefix_sets = ["lab"]

[[services]]
name = "Campus-Monitor"
exhaustive = true
ipv4_prefixes = ["198.51.100.17"]

# No prefixes and exhaustive: every claim is refuted.
[[services]]
name = "OldLibraryBot"
exhaustive = true
`;

const moving = (modified: number, expires: number, prefixes: string) => `${head(modified, expires)}
[[prefix_sets]]
name = "crawl"
ipv4_prefixes = [${prefixes}]

[[services]]
name = "ExampleBot"
exhaustive = true
prefix_sets = ["crawl"]

[[services]]
name = "Example-Fetcher"
prefix_sets = ["crawl"]
`;

const mistaken = `${head(0, 7)}
[[prefix_sets]]
name = "crawl"
ipv4_prefixes = [
  "192.0.2.0/24",
  "10.20.0.0/16",
  "203.0.113.5-203.0.113.9",
]

[[services]]
name = "ExampleBot"
exhaustve = true
prefix_sets = ["crawlers"]
`;

export const firstExample: Example = {
  title: "A search engine",
  document: harbour,
  request: { address: "192.0.2.200", userAgent: "Mozilla/5.0 (compatible; HarbourBot/2.1)" },
};

export const examples: Example[] = [
  firstExample,
  { title: "One crawler, to start from", document: smallest },
  { title: "Prefixes within prefixes", document: nested },
  {
    title: "A move to new ranges",
    document: moving(0, 7, '"192.0.2.0/25", "203.0.113.0/24"'),
    old: moving(-20, 5, '"192.0.2.0/24"'),
  },
  { title: "Common mistakes", document: mistaken },
];
