// How long the explorer takes in Chromium to load, to open a document and to follow a keystroke.
//
//   node bench/explorer/main.ts [--quick]
//
// It serves dist/explorer on this machine, so no figure includes a network. Each load starts with an empty cache.
// CPU times are Chromium's own counters. They change less on a busy machine than elapsed times do.

import assert from "node:assert/strict";
import { head, skip, start } from "../../tests/explorer/page.mjs";
import { printHead, printRow, quick, show, summarize } from "../js/report.ts";

const ROUNDS = quick ? 1 : 11;
const MAX_DOCUMENT_SIZE = 524_288;

/** Longer than the delay before the page saves its link and its session, so that a keystroke's CPU time includes both. */
const REST = 700;

type Site = Awaited<ReturnType<typeof start>>;
type Explorer = Awaited<ReturnType<Site["visit"]>>;
type Page = Awaited<ReturnType<Site["browser"]["newPage"]>>;

/** In milliseconds. */
interface Sample {
  /** Until the frame that shows the typed character. */
  echo?: number;
  /** Until the frame that shows the verdict, the problems and the diagrams. */
  done: number;
  /** The page's main thread, on which work delays typing. */
  threadCpu: number;
  /** The tab's whole process, which includes the worker and drawing. */
  processCpu: number;
}

/** Each service has its own set of scattered prefixes. */
function documentOf(services: number, prefixesEach: number): string {
  let text = head;
  for (let service = 0; service < services; service++) {
    const prefixes = Array.from({ length: prefixesEach }, (_, index) => {
      const scattered = ((service * prefixesEach + index) * 40_503) % 2 ** 20;
      return `  "${32 + (scattered >> 16)}.${(scattered >> 8) & 255}.${scattered & 255}.0/24",\n`;
    });
    text += `[[prefix_sets]]\nname = "set${service}"\nipv4_prefixes = [\n${prefixes.join("")}]\n`;
    text += `[[services]]\nname = "Bot${service}"\nexhaustive = true\nprefix_sets = ["set${service}"]\n`;
  }
  return `#\n${text}`;
}

/** Leaves room for the keystrokes. */
const atTheLimit = (text: string) => text.padEnd(MAX_DOCUMENT_SIZE - 100, "# padding\n");

/** Runs an action, and reads the stopwatch and Chromium's CPU counters. */
async function time(page: Page, action: () => Promise<unknown>): Promise<Sample> {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const readCounters = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return (counter: string) => 1000 * Number(metrics.find(({ name }) => name === counter)?.value);
  };
  await page.evaluate(() => delete Reflect.get(window, "times")?.done);
  const before = await readCounters();
  await action();
  await page.waitForFunction(() => Reflect.get(window, "times").done, undefined, { polling: 100 });
  await page.waitForTimeout(REST);
  const after = await readCounters();
  const cpu = (counter: string) => after(counter) - before(counter);
  await session.detach();
  const { echo, done } = await page.evaluate(() => Reflect.get(window, "times"));
  return { echo, done, threadCpu: cpu("ThreadTime"), processCpu: cpu("ProcessTime") };
}

/** Runs in the page. It records the time from the last key, chosen file or navigation to the frames that follow. */
function installStopwatch(): void {
  const times: { began: number; echo?: number; done?: number } = { began: 0 };
  const atNextFrame = (name: "echo" | "done") =>
    requestAnimationFrame(() => setTimeout(() => Object.assign(times, { [name]: performance.now() - times.began })));
  const restart = ({ timeStamp }: Event) => Object.assign(times, { began: timeStamp, echo: undefined });
  addEventListener("keydown", restart, true);
  addEventListener("change", restart, true);
  addEventListener("input", ({ target }) => target instanceof HTMLInputElement || atNextFrame("echo"), true);
  new MutationObserver(() => document.querySelector('main[aria-busy="false"]') && atNextFrame("done")).observe(
    document,
    { subtree: true, attributeFilter: ["aria-busy"] },
  );
  Object.assign(window, { times });
}

async function firstLoad(site: Site): Promise<Sample> {
  const context = await site.browser.newContext({ viewport: { width: 1440, height: 900 } });
  await context.addInitScript(installStopwatch);
  const page = await context.newPage();
  const sample = await time(page, () => page.goto(site.url, { waitUntil: "commit" }));
  assert.match(await page.locator("#outcome").innerText(), /^refuted/);
  await context.close();
  return sample;
}

async function report(title: string, measure: () => Promise<Sample>): Promise<void> {
  if (!quick) await measure();
  const samples: Sample[] = [];
  for (let round = 0; round < ROUNDS; round++) samples.push(await measure());
  const column = (name: keyof Sample) => {
    const values = samples.flatMap((sample) => sample[name] ?? []);
    return values.length > 0 ? show(summarize(values)) : "";
  };
  printRow(title, column("echo"), column("done"), column("threadCpu"), column("processCpu"));
}

async function reportDocument(site: Site, title: string, text: string): Promise<void> {
  const explorer: Explorer = await site.visit();
  const { page } = explorer;
  await page.evaluate(installStopwatch);
  const file = { name: "sail.toml", mimeType: "text/plain", buffer: Buffer.from(text) };
  await report(`Open ${title}`, () => time(page, () => page.locator("#file").setInputFiles(file)));

  for (const [index, tab] of ["Diagrams", "Compare versions"].entries()) {
    await page.getByRole("tab").nth(index).click();
    await explorer.editor.press("ControlOrMeta+Home");
    await explorer.editor.press("End");
    await explorer.settled();
    await page.waitForTimeout(REST);
    await report(`Keystroke, ${title}, ${tab} tab`, () => time(page, () => page.keyboard.press("x")));
  }
  assert.match(await explorer.text("#validity"), /^Valid/);
  await explorer.close();
}

if (skip) {
  console.error(`The benchmark of the explorer is skipped: ${skip}.`);
} else {
  const site = await start();
  try {
    printHead("The explorer, median milliseconds", [
      "Action",
      "Character shown",
      "Results shown",
      "Main thread CPU",
      "Process CPU",
    ]);
    await report("First load", () => firstLoad(site));
    await reportDocument(site, "3 services and 30 prefixes", documentOf(3, 10));
    await reportDocument(site, "512 KiB with 24,000 prefixes", atTheLimit(documentOf(40, 600)));
    if (!quick) await reportDocument(site, "512 KiB with 3,400 services", atTheLimit(documentOf(3400, 1)));
  } finally {
    await site.stop();
  }
}
