import { EditorView } from "@codemirror/view";

/** CodeMirror's own marks are `data:` images, which the policy forbids. */
const marks = (severity: string, colour: string) => ({
  [`.cm-lintRange-${severity}`]: {
    backgroundImage: "none",
    // The selection is drawn behind the text, and must show through.
    backgroundColor: `color-mix(in srgb, var(--${colour}) 10%, transparent)`,
    textDecoration: `underline wavy var(--${colour}) 1px`,
    textUnderlineOffset: "3px",
  },
  [`.cm-lint-marker-${severity}`]: { content: "normal", backgroundColor: `var(--${colour})` },
  [`.cm-lintPoint-${severity}:after`]: { borderBottomColor: `var(--${colour})` },
  [`.cm-diagnostic-${severity}`]: { borderLeft: `3px solid var(--${colour})` },
});

/** The colours are the page's, so it follows light and dark. */
export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--muted)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65", scrollbarWidth: "thin" },
  ".cm-content": { padding: "12px 0" },
  ".cm-line": { padding: "0 12px 0 8px" },
  ".cm-cursor": { borderLeft: "2px solid var(--accent)" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "var(--selection)",
    borderRadius: "3px",
  },
  ".cm-gutters": { background: "var(--surface)", color: "var(--faint)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 6px 0 0" },
  ".cm-activeLineGutter": { background: "none", color: "var(--ink)" },
  ".cm-gutter-lint": { width: "16px" },
  ".cm-gutter-lint .cm-gutterElement": { padding: "0.55em 0 0 7px" },
  ".cm-lint-marker": { width: "7px", height: "7px", borderRadius: "50%" },
  ".cm-tooltip, .cm-panels": { background: "var(--surface)", color: "var(--ink)", fontFamily: "var(--sans)" },
  ".cm-tooltip": {
    border: "1px solid var(--line)",
    borderRadius: "6px",
    boxShadow: "var(--lifted)",
    maxWidth: "26rem",
  },
  ".cm-diagnostic": { padding: "6px 10px", fontSize: "13px" },
  ".cm-diagnostic code": { fontFamily: "var(--mono)", fontSize: "12px" },
  ...marks("error", "bad"),
  ...marks("warning", "wary"),
});
