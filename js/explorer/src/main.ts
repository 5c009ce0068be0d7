// Shows the state, and runs the core again on whatever has changed.

import type { Summary } from "#answers";
import { tickAt, watchClock } from "./clock.ts";
import { Comparer } from "./comparer.ts";
import { openConverter, showConverter, watchConverter } from "./converter.ts";
import { ask } from "./core.ts";
import { Diagrams } from "./diagrams.ts";
import { byId, byIdAs, element } from "./dom.ts";
import { ignoreDoubleClicks } from "./double-click.ts";
import { type EditKind, Editor } from "./editor.ts";
import { download } from "./files.ts";
import { timeOfDay } from "./format.ts";
import { placeIcons } from "./icons.ts";
import { showOrigin, watchOrigin } from "./origin.ts";
import { copyLink, restore } from "./persistence.ts";
import { schedule } from "./schedule.ts";
import { showExample, watchSources } from "./sources.ts";
import { type Bytes, choose, editDocument, replaceDocument, type State } from "./state.ts";
import { store } from "./store.ts";
import { showTab, watchTabs } from "./tabs.ts";
import { Tester } from "./tester.ts";
import { hasExpired, TimeAxis } from "./time-axis.ts";
import { replace, showUndo, watchUndo } from "./undo.ts";
import { drawLifetime } from "./views/lifetime.ts";
import type { Select } from "./views/parts.ts";
import { drawProblems } from "./views/problems.ts";
import { toast } from "./views/toast.ts";

const run = schedule({
  analysis: analyse,
  diagrams: (): Promise<void> => diagrams.draw(select),
  test: (): Promise<void> => tester.run(select),
  comparison: (): Promise<void> => comparer.run(select),
});

const exampleMode = byIdAs("example", HTMLInputElement);
const editor = new Editor(byId("editor"), "SAIL document", onEdit);
const diagrams = new Diagrams(() => run("diagrams", "test"));
const tester = new Tester((reasoning) => diagrams.locate(reasoning));
const comparer = new Comparer();
/** `null` while the document is invalid. */
let summary: Summary | null = null;

function onEdit(text: Bytes, kind: EditKind): void {
  const before = store.present;
  if (kind === "edited") {
    store.change(editDocument(before, text), "typing");
    return;
  }
  const state = replaceDocument(
    before,
    text,
    kind === "pasted" ? `the text that you pasted at ${timeOfDay(Date.now())}` : undefined,
  );
  const losesOrigin = kind === "pasted" && state.origin !== before.origin && !before.automatic.includes("origin");
  if (losesOrigin && state.origin === "")
    replace(state, "The pasted text replaced your document, and Origin was cleared.");
  else store.change(state);
}

function show(state: State, before?: State): void {
  const differs = (...parts: (keyof State)[]) => parts.some((name) => !before || state[name] !== before[name]);
  editor.show(state.document);
  exampleMode.checked = state.exampleMode;
  showOrigin(state, before);
  showConverter(state);
  showExample(state);
  showTab(state.tab);
  showUndo();
  comparer.show(state);
  tester.show(state);
  if (before && differs("documentId")) diagrams.reset();
  if (differs("document", "origin", "exampleMode", "documentId")) run("analysis", "diagrams");
  if (differs("document", "old", "exampleMode", "tab")) run("comparison");
  run("test");
}

async function analyse(): Promise<void> {
  const { document, origin, exampleMode } = store.present;
  const analysis = await ask("analyse", document, origin, exampleMode, Date.now());
  if (store.present.document !== document) return;
  editor.mark(analysis.kind === "list" ? [] : analysis.problems);
  drawProblems(analysis, select, () => openConverter(store.present.document));
  summary = analysis.summary;
  const axis = summary && new TimeAxis(summary.lifetime);
  if (summary && axis) drawLifetime(summary.lifetime, axis, select);
  if (summary && !hasExpired(summary.lifetime)) tickAt(summary.lifetime.effectiveExpiry);
  tester.follow(axis, summary?.samples ?? []);
  if (summary) await comparer.dropInvalidOld();
}

const select: Select = (place, cause) => {
  const line = editor.select(place);
  const { top, bottom } = byId("editor").getBoundingClientRect();
  if (bottom < 100 || top > innerHeight) {
    // On a phone, a jump to the editor would lose the reader's place.
    toast(
      `Selected in line ${line}.`,
      element("button", { type: "button", click: () => editor.showSelection() }, "Show"),
    );
    return;
  }
  editor.showSelection();
  // Keyboard users stay in the diagram, and a tap must not open the on-screen keyboard.
  if (cause instanceof PointerEvent && cause.pointerType === "mouse") editor.focus();
};

function save(): void {
  download(store.present.document, "sail.toml");
  if (!summary) toast("Saved, but the document is invalid. Sites would ignore it.");
  else if (hasExpired(summary.lifetime)) toast("Saved, but the document has expired. Sites would ignore it.");
  else if (summary.totals.exampleOnly) toast("Saved. Replace its documentation prefixes before you publish it.");
}

placeIcons();
ignoreDoubleClicks();
watchSources();
watchConverter();
watchOrigin();
watchTabs();
watchUndo();
exampleMode.addEventListener("change", () => store.change(choose(store.present, { exampleMode: exampleMode.checked })));
byId("download").addEventListener("click", save);
byId("share").addEventListener("click", copyLink);

await restore();
store.listen(show);
show(store.present);
watchClock(() => run("analysis", "test", "comparison"));
