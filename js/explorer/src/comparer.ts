// The old version, and its comparison with the document in the editor.

import { ask } from "./core.ts";
import { area } from "./dom.ts";
import { type Bytes, Editor } from "./editor.ts";
import { acceptFiles } from "./files.ts";
import { drawChanges } from "./views/changes.ts";
import type { Select } from "./views/parts.ts";

export class Comparer {
  readonly #current: Editor;
  readonly #changed: () => void;
  /** It gets an editor only when it is first shown, since most visits compare nothing. */
  #old: Editor | Bytes = new Uint8Array();

  constructor(current: Editor, changed: () => void) {
    this.#current = current;
    this.#changed = changed;
    acceptFiles("open-old", "old-file", area("old"), (bytes) => this.load(bytes));
    area("keep").addEventListener("click", () => this.load(current.bytes));
  }

  get bytes(): Bytes {
    return this.#old instanceof Editor ? this.#old.bytes : this.#old;
  }

  load(bytes: Bytes): void {
    if (this.#old instanceof Editor) this.#old.load(bytes);
    else this.#old = bytes;
  }

  async run(example: boolean, selectInNew: Select): Promise<void> {
    const old = this.#editor();
    const { bytes } = old;
    const comparison = await ask("compare", bytes, this.#current.bytes, example, Date.now());
    if (old.bytes === bytes) old.mark(comparison.inOld);
    const selectInOld: Select = (place) => {
      old.select(place);
      old.showSelection();
      old.focus();
    };
    drawChanges(comparison, selectInOld, selectInNew);
  }

  #editor(): Editor {
    if (this.#old instanceof Editor) return this.#old;
    const editor = new Editor(area("old-editor"), "Old version", this.#changed);
    editor.load(this.#old);
    this.#old = editor;
    return editor;
  }
}
