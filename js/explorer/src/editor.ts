import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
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
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { element, prose } from "./dom.ts";
import { theme } from "./editor-theme.ts";
import type { Diagnostic, Place } from "./model.ts";

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--code-comment)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.number, color: "var(--code-value)" },
  { tag: tags.atom, color: "var(--code-value)", fontWeight: "600" },
  { tag: tags.propertyName, color: "var(--ink)" },
]);

export type Bytes = Uint8Array<ArrayBuffer>;

/** A TOML editor whose content is bytes. */
export class Editor {
  readonly #view: EditorView;
  /** Until the first edit, a file is judged and saved as it came, with its line ends and any byte that is not UTF-8. */
  #bytes: Bytes | undefined;

  constructor(host: HTMLElement, label: string, changed: () => void) {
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
        history(),
        drawSelection(),
        bracketMatching(),
        placeholder("Paste a SAIL document, or drop a file here."),
        keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
        StreamLanguage.define(toml),
        syntaxHighlighting(colours),
        theme,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        // A dropped file replaces the document, which is the page's job.
        EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          this.#bytes = undefined;
          changed();
        }),
      ],
    });
  }

  /** The same object until the content changes. */
  get bytes(): Bytes {
    this.#bytes ??= new TextEncoder().encode(this.#view.state.doc.toString());
    return this.#bytes;
  }

  /** Undo brings back what it replaces. */
  load(bytes: Bytes): void {
    this.#view.dispatch({
      changes: { from: 0, to: this.#view.state.doc.length, insert: new TextDecoder().decode(bytes) },
      selection: { anchor: 0 },
      annotations: [isolateHistory.of("full"), Transaction.addToHistory.of(this.#view.state.doc.length > 0)],
    });
    this.#view.scrollDOM.scrollTo(0, 0);
    this.#bytes = bytes;
  }

  mark(diagnostics: Diagnostic[]): void {
    const marks = diagnostics.map(({ place, severity, message }) => ({
      ...this.#within(place),
      severity,
      message,
      renderMessage: () => element("span", {}, ...prose(message)),
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  /** Returns the number of the line. */
  select(place: Place): number {
    const { from, to } = this.#within(place);
    this.#view.dispatch({ selection: { anchor: from, head: to } });
    return this.#view.state.doc.lineAt(from).number;
  }

  showSelection(): void {
    this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#view.state.selection.main, { yMargin: 120 }) });
  }

  focus(): void {
    this.#view.focus();
  }

  /** A place is that of the last analysis, and the text may have shrunk since. */
  #within({ from, to }: Place): Place {
    const { length } = this.#view.state.doc;
    return { from: Math.min(from, length), to: Math.min(to, length) };
  }
}
