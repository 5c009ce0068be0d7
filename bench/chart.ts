// Draws the chart of docs/reference/performance.md from that page's own table, so that the two cannot disagree.
// Usage: chart.ts PAGE > CHART.svg

import { readFileSync } from "node:fs";

const page = readFileSync(process.argv[2] ?? "", "utf8");

const HEADING = "### `verify` in Node";
const lines = page.split(HEADING)[1]?.split("\n") ?? [];
const [head, ...rows] = lines.filter((line) => line.startsWith("|")).map((line) => line.split(/ ?\| ?/));

function median(row: string, column: string): number {
  const cells = rows.find(([, title]) => title === row);
  const value = Number.parseFloat(cells?.[head?.indexOf(column) ?? -1] ?? "");
  if (Number.isNaN(value)) throw new Error(`the page has no figure for ${row} and ${column} under "${HEADING}"`);
  return value;
}

function group(title: string, columns: string[]) {
  return {
    title,
    bars: columns.map((column) => ({ label: column.replaceAll("`", ""), value: median(title, column) })),
  };
}

const groups = [
  group("Browsers", ["sailcheck", "`RegExp` and `netparser`", "`isbot`"]),
  group("Genuine crawlers", ["sailcheck", "`RegExp` and `netparser`"]),
];

const [WIDTH, LEFT, LONGEST, ROW] = [720, 230, 410, 26];
const most = Math.max(...groups.flatMap(({ bars }) => bars.map(({ value }) => value)));

const shapes: string[] = [];
let y = 30;
const text = (x: number, words: string, style = "") => shapes.push(`<text x="${x}" y="${y}" ${style}>${words}</text>`);

text(16, "CPU time of one request in Node, with the whole catalogue. Shorter is better.", 'font-size="15"');
for (const { title, bars } of groups) {
  y += 1.5 * ROW;
  text(16, title, 'font-weight="bold"');
  for (const { label, value } of bars) {
    y += ROW;
    const length = Math.round((LONGEST * value) / most);
    const fill = label === "sailcheck" ? "#0b6e8a" : "#aab4bd";
    text(LEFT - 10, label, 'text-anchor="end"');
    shapes.push(`<rect x="${LEFT}" y="${y - 14}" width="${length}" height="19" rx="2" fill="${fill}"/>`);
    text(LEFT + length + 8, `${value.toLocaleString("en")} ns`);
  }
}

console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + ROW}" font-family="sans-serif" font-size="13" fill="#1c2630">
<rect width="100%" height="100%" rx="6" fill="#fff"/>
${shapes.join("\n")}
</svg>`);
