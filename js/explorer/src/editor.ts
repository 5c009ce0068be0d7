import { defaultKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Place, Problem } from "#answers";
import { element, withCode } from "./dom.ts";
import { theme } from "./editor-theme.ts";
import { overlap } from "./overlap.ts";
import type { Bytes } from "./state.ts";

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--code-comment)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.number, color: "var(--code-value)" },
  { tag: tags.atom, color: "var(--code-value)", fontWeight: "600" },
  { tag: tags.propertyName, color: "var(--ink)" },
]);

/** `cleared` means that all the text was deleted or typed over. `pasted` means that a whole document was pasted. */
export type EditKind = "edited" | "cleared" | "pasted";

/** A TOML editor that shows bytes and reports edits. It has no history of its own. */
export class Editor {
  readonly #view: EditorView;
  #shown: Bytes | undefined;

  constructor(host: HTMLElement, label: string, edited: (bytes: Bytes, kind: EditKind) => void) {
    // In a shadow root CodeMirror adopts its style sheet. Elsewhere it adds a <style>, which the policy forbids.
    const root = host.attachShadow({ mode: "open" });
    this.#view = new EditorView({
      root,
      parent: root,
      extensions: [
        lintGutter(),
        lineNumbers(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        drawSelection(),
        bracketMatching(),
        placeholder("Paste a SAIL document, or drop a file here."),
        keymap.of([...defaultKeymap, ...lintKeymap]),
        StreamLanguage.define(toml),
        syntaxHighlighting(colours),
        theme,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        // A dropped file replaces the document, which is the page's job.
        EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged || update.transactions.some((step) => step.annotation(Transaction.remote))) return;
          this.#shown = new TextEncoder().encode(update.state.doc.toString());
          edited(this.#shown, kindOf(update));
        }),
      ],
    });
  }

  /** Changes only what differs, so that an undone edit is shown where it was made. */
  show(bytes: Bytes): void {
    if (bytes === this.#shown) return;
    this.#shown = bytes;
    const view = this.#view;
    const text = view.state.toText(new TextDecoder().decode(bytes));
    const [head, tail] = overlap(view.state.doc.toString(), text.toString());
    const insert = text.slice(head, text.length - tail);
    view.dispatch({
      changes: { from: head, to: view.state.doc.length - tail, insert },
      selection: { anchor: insert.lines > 1 ? head : head + insert.length },
      annotations: Transaction.remote.of(true),
    });
    view.scrollDOM.scrollTop = view.lineBlockAt(head).top - view.scrollDOM.clientHeight / 2;
  }

  mark(problems: Problem[]): void {
    const marks = problems.map(({ place, isError, message }) => ({
      ...this.#clamp(place),
      severity: isError ? ("error" as const) : ("warning" as const),
      message,
      renderMessage: () => element("span", {}, ...withCode(message)),
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  /** Returns the number of the line. */
  select(place: Place): number {
    const { from, to } = this.#clamp(place);
    this.#view.dispatch({ selection: { anchor: from, head: to } });
    return this.#view.state.doc.lineAt(from).number;
  }

  showSelection(): void {
    this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#view.state.selection.main, { yMargin: 120 }) });
  }

  focus(): void {
    this.#view.focus();
  }

  /** Places come from the last analysis, and the text may have become shorter since. */
  #clamp({ from, to }: Place): Place {
    const { length } = this.#view.state.doc;
    return { from: Math.min(from, length), to: Math.min(to, length) };
  }
}

/** A pasted text is a whole document if it has its own `schema`, or if it replaces all the text. */
function kindOf({ changes, startState, transactions }: ViewUpdate): EditKind {
  let [inserted, isAnyLeft] = ["", false];
  changes.iterChanges((_from, _to, _start, _end, text) => {
    inserted += text.toString();
  });
  changes.iterGaps((from, _start, length) => {
    isAnyLeft ||= startState.sliceDoc(from, from + length).trim() !== "";
  });
  const isPaste = transactions.some((step) => step.isUserEvent("input")) && inserted.trim().includes("\n");
  if (isPaste && (!isAnyLeft || /^\s*schema\s*=/m.test(inserted))) return "pasted";
  return isAnyLeft ? "edited" : "cleared";
}
