// The names, prefixes and requests that `sailcheck-bench workloads` writes for all benchmarks.

import { readFileSync } from "node:fs";
import { join } from "node:path";

export type Kind = "browsers" | "genuine" | "impostors" | "mix";

export interface Name {
  name: string;
  origin: string;
  /** Its place among the lists. */
  list: number;
  exhaustive: boolean;
}

export interface Sample {
  ip: string;
  userAgent: string;
  outcome: string;
  service: string | null;
}

export interface Workload {
  names: Name[];
  /** Each holds prefixes in CIDR notation. */
  lists: string[][];
  requests: Record<Kind, Sample[]>;
  bundle: Buffer;
}

export const readWorkload = (folder: string, scale: string): Workload => ({
  ...JSON.parse(readFileSync(join(folder, `${scale}.json`), "utf8")),
  bundle: readFileSync(join(folder, `${scale}.bundle`)),
});
