// The benchmark's tables, in Markdown.

import type { Contender } from "./contenders.ts";

/** One kind of traffic: for each contender, its time in each round. */
export interface Rounds {
  label: string;
  times: Record<string, number[]>;
}

type Field = Record<string, Contender>;

/** The most that sailcheck may cost, as a multiple of a peer's cost. */
const TARGETS: [peer: string, most?: number][] = [
  ["idle", 1.15],
  ["trimmedIdle", 1.15],
  ["floor"],
  ["lua", 1],
  ["rbac"],
  ["ipTagging"],
  ["none"],
];

function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.round((sorted.length - 1) * share)] ?? Number.NaN;
}

function summary(values: number[], digits: number): string {
  const spread = (quantile(values, 0.75) - quantile(values, 0.25)) / 2;
  return `${quantile(values, 0.5).toFixed(digits)} ± ${spread.toFixed(digits)}`;
}

const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

export const costTable = (field: Field, columns: Rounds[]): string =>
  table(
    ["Filter", ...columns.map(({ label }) => label)],
    Object.entries(field).map(([name, { label }]) => [
      label,
      ...columns.map(({ times }) => summary(times[name] ?? [], 1)),
    ]),
  );

/** A ratio is taken within each round, where both met the same machine. */
export function targetTable(field: Field, columns: Rounds[]): string {
  const rows = TARGETS.map(([peer, most]) => {
    const ratios = columns.map(({ times }) =>
      (times.sailcheck ?? []).map((time, round) => time / (times[peer]?.[round] ?? 0)),
    );
    const held = most && (ratios.every((each) => quantile(each, 0.5) <= most) ? "met" : "missed");
    return [
      field[peer]?.label ?? peer,
      ...ratios.map((each) => summary(each, 2)),
      most ? `at most ${most.toFixed(2)}: ${held}` : "",
    ];
  });
  return table(["sailcheck's time over that of", ...columns.map(({ label }) => label), "Target"], rows);
}
