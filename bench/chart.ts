// Draws the chart of docs/performance.md from that page's own tables, so that the two cannot disagree.
// Usage: chart.ts PAGE > CHART.svg

import { readFileSync } from "node:fs";

const page = readFileSync(process.argv[2] ?? "", "utf8");

/** The median in a column of the first row of the table under a heading. */
function median(heading: string, column: string): number {
  const lines = page.split(`### ${heading}`)[1]?.split("\n") ?? [];
  const [head, , first] = lines.filter((line) => line.startsWith("|")).map((line) => line.split(/ ?\| ?/));
  const value = Number.parseFloat(first?.[head?.indexOf(column) ?? -1] ?? "");
  if (Number.isNaN(value)) throw new Error(`the page has no figure for ${column} under "${heading}"`);
  return value;
}

/** `columns` maps each bar's label to its column. */
function group(title: string, heading: string, columns: Record<string, string>) {
  return { title, bars: Object.entries(columns).map(([label, column]) => ({ label, value: median(heading, column) })) };
}

const groups = [
  group("A browser", "`verify` in Node, browsers", { sailcheck: "sailcheck", RegExp: "`RegExp`", isbot: "`isbot`" }),
  group("A genuine crawler", "`verify` in Node, crawlers", {
    sailcheck: "sailcheck",
    "RegExp and the fastest library": "`RegExp` and it",
    "RegExp and net.BlockList": "`RegExp` and `net.BlockList`",
  }),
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
