// The first screen of the report on a made-up week, for the README: node screenshot.mjs FILE

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { command, program, root, scratch } from "../support/environment.mjs";
import { NOW, writeWeek } from "./week.mjs";

const folder = scratch();
const run = (line) => execFileSync(command, [...line.split(" "), "--now", NOW], { cwd: folder, encoding: "utf8" });
writeWeek(folder);
run("compile --config sailcheck.toml --out sailcheck.bundle");

const browser = await chromium.launch({ executablePath: program("chromium"), args: ["--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, deviceScaleFactor: 1.5, bypassCSP: true });
await page.setContent(run("audit access.log --format html"));
// The page takes the system's font. The picture must not depend on which one that is.
const font = readFileSync(join(root, "node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"));
const face = `font-family: Inter; font-weight: 100 900; src: url(data:font/woff2;base64,${font.toString("base64")})`;
await page.addStyleTag({ content: `@font-face { ${face} } body { font-family: Inter }` });
await page.evaluate(() => document.fonts.ready);
const { y, height } = await page.locator(".outcomes").boundingBox();
await page.screenshot({ path: process.argv[2], clip: { x: 0, y: 0, width: 1200, height: y + height + 24 } });
await browser.close();
