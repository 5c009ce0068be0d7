// The logs that the benchmark feeds to the command. They are made in chunks, so no size needs the memory.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

export interface Sample {
  ip: string;
  userAgent: string;
  outcome: string;
}

/** What `make workloads` writes beside each bundle. */
export interface Workload {
  names: { name: string; origin: string; list: number; exhaustive: boolean }[];
  lists: string[][];
  requests: { mix: Sample[] };
}

export interface Log {
  lines: number;
  skipped: number;
  /** How many lines must be confirmed, where that is known. */
  confirmed?: number;
  chunks: () => Iterable<Uint8Array>;
}

type Format = (sample: Sample, time: Date) => string;

const PATH = "/articles/2026/how-sails-work.html";
const REFERRER = "https://www.example.com/articles/";
const START = Date.parse("2026-12-01T00:00:00Z");
const LINES_IN_A_CHUNK = 5000;

function commonLogTime(time: Date): string {
  const [, day, month, year, clock] = time.toUTCString().split(" ");
  return `${day}/${month}/${year}:${clock} +0000`;
}

export const formats = {
  combined: ({ ip, userAgent }, time) =>
    `${ip} - - [${commonLogTime(time)}] "GET ${PATH} HTTP/1.1" 200 5120 "${REFERRER}" ${JSON.stringify(userAgent)}`,
  caddy: ({ ip, userAgent }, time) =>
    JSON.stringify({
      level: "info",
      ts: time.getTime() / 1000,
      logger: "http.log.access.log0",
      msg: "handled request",
      request: {
        remote_ip: ip,
        remote_port: "41342",
        client_ip: ip,
        proto: "HTTP/2.0",
        method: "GET",
        host: "www.example.com",
        uri: PATH,
        headers: { "User-Agent": [userAgent], Accept: ["*/*"], Referer: [REFERRER], "Accept-Encoding": ["gzip, br"] },
      },
      duration: 0.000929675,
      size: 5120,
      status: 200,
      resp_headers: { Server: ["Caddy"], "Content-Type": ["text/html; charset=utf-8"], Vary: ["Accept-Encoding"] },
    }),
} satisfies Record<string, Format>;

function* repeated(chunk: Uint8Array, times: number): Iterable<Uint8Array> {
  for (let round = 0; round < times; round++) yield chunk;
}

/** A file, over and over until it has about that many lines. */
export function fromFile(path: string, lines: number): Log {
  const file = readFileSync(path);
  const length = file.filter((byte) => byte === 0x0a).length;
  const times = Math.ceil(lines / length);
  return { lines: length * times, skipped: 0, chunks: () => repeated(file, times) };
}

/** Requests whose outcomes are known, over and over. */
export function fromSamples(samples: Sample[], format: Format, lines: number, { gzip = false } = {}): Log {
  const text = samples.map((sample, place) => `${format(sample, new Date(START + place * 1000))}\n`).join("");
  const chunk = gzip ? gzipSync(text) : Buffer.from(text);
  const times = Math.ceil(lines / samples.length);
  const confirmed = samples.filter(({ outcome }) => outcome === "confirmed").length * times;
  return { lines: samples.length * times, skipped: 0, confirmed, chunks: () => repeated(chunk, times) };
}

/** Every line has a new network, a new header, a new path and a new time.
 * Half claim a name, and half are unknown crawlers.
 * One genuine request comes first, since the audit refutes nobody in a log without one. */
export function allDistinct(genuine: Sample, names: string[], lines: number, padding = ""): Log {
  const line = (number: number) => {
    const ip = `2a00:${(number >>> 16).toString(16)}:${(number & 0xffff).toString(16)}::1`;
    const claim = number % 2 === 0 ? names[(number / 2) % names.length] : `NewBot${number}`;
    const userAgent = `${claim}/${number} (+https://host${number}.example/)${padding}`;
    const time = new Date(1000 + ((number * 2_654_435_761) % 2 ** 36) * 1000);
    return `${formats.combined({ ip, userAgent, outcome: "" }, time).replace(PATH, `/${number}${PATH}`)}\n`;
  };
  function* chunks() {
    yield Buffer.from(`${formats.combined(genuine, new Date(START))}\n`);
    for (let first = 0; first < lines; first += LINES_IN_A_CHUNK) {
      const length = Math.min(LINES_IN_A_CHUNK, lines - first);
      yield Buffer.from(Array.from({ length }, (_, place) => line(first + place)).join(""));
    }
  }
  return { lines: lines + 1, skipped: 0, confirmed: 1, chunks };
}

/** One line of that many mebibytes, and then an ordinary one. */
export function oneLongLine(mebibytes: number, next: Sample): Log {
  function* chunks() {
    yield* repeated(Buffer.alloc(2 ** 20, "x"), mebibytes);
    yield Buffer.from(`\n${formats.combined(next, new Date(START))}\n`);
  }
  return { lines: 2, skipped: 1, chunks };
}
