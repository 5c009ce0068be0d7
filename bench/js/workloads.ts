// The bundles and requests that `make workloads` writes for every benchmark.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { quick } from "./report.ts";

export interface Sample {
  ip: string;
  userAgent: string;
  outcome: string;
  service: string | null;
}

export const KINDS = ["browsers", "genuine", "impostors", "mix"] as const;

export interface Workload {
  scale: string;
  bundle: Uint8Array;
  /** A time at which the bundle is in force. */
  now: number;
  names: { name: string; list: number; exhaustive: boolean }[];
  lists: string[][];
  requests: Record<(typeof KINDS)[number], Sample[]>;
  hostile: Record<string, string>;
}

export function readWorkload(scale: "catalogue" | "base", folder = process.env.WORKLOADS): Workload {
  const file = join(folder ?? "target/workloads", scale);
  const workload = JSON.parse(readFileSync(`${file}.json`, "utf8"));
  if (quick) for (const kind of KINDS) workload.requests[kind].length = 256;
  return { ...workload, scale, bundle: readFileSync(`${file}.bundle`) };
}
