// Ties the page together: what is done again after which change, and where documents come from.

import { Comparer } from "./comparer.ts";
import { openConverter, watchConverter } from "./converter.ts";
import { ask } from "./core.ts";
import { area, element, fill, part } from "./dom.ts";
import { type Bytes, Editor } from "./editor.ts";
import { type Example, examples, firstExample } from "./examples.ts";
import { acceptFiles, download } from "./files.ts";
import { count } from "./format.ts";
import { placeIcons } from "./icons.ts";
import { fromFragment, type State, toFragment } from "./link.ts";
import type { Totals } from "./model.ts";
import { originField, tell, watchOrigin } from "./origin.ts";
import { Pictures } from "./pictures.ts";
import { schedule } from "./schedule.ts";
import { isShown, showTab, watchTabs } from "./tabs.ts";
import { type Author, Tester } from "./tester.ts";
import { TimeAxis } from "./time-axis.ts";
import { drawLifetime } from "./views/lifetime.ts";
import type { Select } from "./views/parts.ts";
import { drawProblems, problem } from "./views/problems.ts";
import { toast } from "./views/toast.ts";

/** How long the page must rest before the address bar follows it. Browsers limit how often that may change. */
const LINK_DELAY = 400;

const redo = schedule({ analysis: analyse, pictures: draw, test, comparison: compare });
const everything = () => update("analysis", "pictures", "test", "comparison");

const exampleMode = part("example", HTMLInputElement);
const picker = part("examples", HTMLSelectElement);
const editor = new Editor(area("editor"), "SAIL document", () => {
  picker.selectedIndex = 0;
  everything();
});
const tester = new Tester(() => update("test"));
const pictures = new Pictures(() => redo("pictures", "test"));
const comparer = new Comparer(editor, () => update("comparison"));
/** Absent while the document is invalid. */
let totals: Totals | undefined;
let linkTimer: ReturnType<typeof setTimeout> | undefined;

function update(...tasks: Parameters<typeof redo>): void {
  redo(...tasks);
  clearTimeout(linkTimer);
  linkTimer = setTimeout(writeLink, LINK_DELAY);
}

async function analyse(): Promise<void> {
  const { bytes } = editor;
  const analysis = await ask("analyse", bytes, originField.value, exampleMode.checked, Date.now());
  if (editor.bytes !== bytes) return;
  editor.mark(analysis.diagnostics);
  drawProblems(analysis, select);
  totals = analysis.outline?.totals;
  const { lifetime, samples = [] } = analysis.outline ?? {};
  const axis = lifetime && new TimeAxis(lifetime);
  if (lifetime && axis) drawLifetime(lifetime, axis, select);
  tester.follow(axis, samples);
}

function draw(): Promise<void> {
  return pictures.draw(select);
}

function test(): Promise<void> {
  return tester.run(select);
}

async function compare(): Promise<void> {
  if (isShown("comparison")) await comparer.run(exampleMode.checked, select);
}

const select: Select = (place, cause) => {
  const line = editor.select(place);
  const { top, bottom } = area("editor").getBoundingClientRect();
  if (bottom < 100 || top > innerHeight) {
    // On a phone, a jump to the editor would lose the reader's place.
    toast(
      `Selected in line ${line}.`,
      element("button", { type: "button", click: () => editor.showSelection() }, "Show"),
    );
    return;
  }
  editor.showSelection();
  // A keyboard goes on through the picture, and a finger wants no keyboard to open.
  if (cause instanceof PointerEvent && cause.pointerType === "mouse") editor.focus();
};

/** While versions are compared, the old one stays. Otherwise edits are compared with what was opened. */
function open(bytes: Bytes): void {
  if (!isShown("comparison")) comparer.load(bytes);
  tester.restore(undefined, undefined);
  pictures.reset();
  tell();
  editor.load(bytes);
  everything();
}

function restore({ document, old, origin, example, request, step }: State, author: Author): void {
  open(document);
  comparer.load(old ?? document);
  showTab(old ? "comparison" : "pictures");
  originField.value = origin;
  exampleMode.checked = example;
  tester.restore(request, step, author);
}

function showExample(example: Example): void {
  const { document, old, request } = example;
  const encode = (text: string) => new TextEncoder().encode(text);
  const origin = "https://example.com";
  restore(
    { document: encode(document), old: old ? encode(old) : undefined, origin, example: true, request },
    "example",
  );
  picker.selectedIndex = examples.indexOf(example) + 1;
}

/** Returns whether the state fits into a link. */
async function writeLink(): Promise<boolean> {
  const old = isShown("comparison") ? comparer.bytes : undefined;
  const state = { document: editor.bytes, old, origin: originField.value, example: exampleMode.checked };
  const fragment = await toFragment({ ...state, ...tester.choice });
  history.replaceState(null, "", fragment ?? "#");
  return fragment !== undefined;
}

/** Where the link gives no state, the page stays as it is, or starts with an example. */
async function followLink(fallback?: Example): Promise<void> {
  const state = await fromFragment(location.hash).catch((error: Error) => error);
  if (state && !(state instanceof Error)) restore(state, "user");
  else if (fallback) showExample(fallback);
  if (state instanceof Error) tell(element("p", {}, `The link was not opened: ${state.message}.`));
  // A page that nobody has touched keeps its address.
  clearTimeout(linkTimer);
}

function save(): void {
  download(editor.bytes, "sail.toml");
  if (!totals) toast("Saved as it is, but it is invalid: sites would ignore it.");
  else if (totals.exampleOnly) toast("Saved. Replace its documentation prefixes before you publish it.");
}

async function copyLink(): Promise<void> {
  if (!(await writeLink())) return toast("The text is too large for a link. Download it instead.");
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied. It holds the document and the request.");
  } catch {
    toast("The browser did not let us copy. The link is in its address bar.");
  }
}

fill(picker, new Option("Examples"), ...examples.map(({ title }) => new Option(title)));
picker.addEventListener("change", () => {
  const example = examples[picker.selectedIndex - 1];
  if (example) showExample(example);
});

acceptFiles("open", "file", document.body, (bytes, name) =>
  (/\.(json|csv)$/i.test(name) ? openConverter : open)(bytes),
);
watchOrigin(everything, (bytes) => {
  exampleMode.checked = false;
  open(bytes);
});
watchConverter(
  () => exampleMode.checked,
  (bytes, warnings) => {
    open(bytes);
    if (warnings.length === 0) return;
    const list = element("ul", { class: "problems" }, ...warnings.map((warning) => problem(warning)));
    tell(element("p", {}, `The list was converted, with ${count(warnings.length, "warning")}:`), list);
  },
);
watchTabs(() => update("comparison"));
exampleMode.addEventListener("change", everything);
area("download").addEventListener("click", save);
area("share").addEventListener("click", copyLink);
addEventListener("hashchange", () => followLink());

placeIcons();
await followLink(firstExample);
