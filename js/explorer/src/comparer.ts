// The old version, and its comparison with the document in the editor.

import { nextMinute, tickAt } from "./clock.ts";
import { ask } from "./core.ts";
import { byId } from "./dom.ts";
import { Editor } from "./editor.ts";
import { acceptFiles } from "./files.ts";
import { type Bytes, chooseOld, dropOld, NO_TEXT, type State } from "./state.ts";
import { store } from "./store.ts";
import { replace } from "./undo.ts";
import { drawChanges } from "./views/changes.ts";
import type { Select } from "./views/parts.ts";

export class Comparer {
  /** Created when first shown, because most visits compare nothing. */
  #editor: Editor | undefined;
  /** The old version that was last found valid, so that it is not parsed again for each keystroke. */
  #checked: { text: Bytes; exampleMode: boolean } | undefined;

  constructor() {
    acceptFiles("open-old", "old-file", byId("old"), (text, name) =>
      replace(chooseOld(store.present, text, `the file ${name}`), `${name} replaced the old version.`),
    );
    byId("keep").addEventListener("click", () => {
      const state = chooseOld(store.present, store.present.document, "a copy that you took from the editor");
      replace(state, "The text in the editor replaced the old version.");
    });
  }

  show({ tab, old }: State): void {
    if (tab !== "comparison") return;
    this.#editor ??= new Editor(byId("old-editor"), "Old version", (text) =>
      store.change(chooseOld(store.present, text, "the text that you entered below"), "typing the old version"),
    );
    this.#editor.show(old?.text ?? NO_TEXT);
  }

  /** Sites ignore an invalid document, so it is no old version. If the user chose it, it stays and its errors show. */
  async dropInvalidOld(): Promise<void> {
    const { old, exampleMode, document } = store.present;
    if (!old || old.isChosen || old.text === document) return;
    if (this.#checked?.text === old.text && this.#checked.exampleMode === exampleMode) return;
    if (await ask("isValid", old.text, exampleMode)) {
      this.#checked = { text: old.text, exampleMode };
    } else if (store.present.old === old && store.present.exampleMode === exampleMode) {
      store.amend(dropOld(store.present));
      await this.dropInvalidOld();
    }
  }

  async run(selectInNew: Select): Promise<void> {
    const [{ tab, old, document, exampleMode }, editor] = [store.present, this.#editor];
    if (tab !== "comparison" || !editor) return;
    const compare = (published: number) => ask("compare", old?.text ?? NO_TEXT, document, exampleMode, published);
    // The advice stays on screen until the next minute, so it must hold for a version that is published that late.
    const now = Date.now();
    let comparison = await compare(nextMinute(now));
    const { oldExpiry } = comparison;
    if (oldExpiry !== null && now < oldExpiry && oldExpiry <= nextMinute(now)) {
      comparison = await compare(now);
      tickAt(oldExpiry);
    }
    if (store.present.old === old) editor.mark(comparison.inOld);
    const selectInOld: Select = (place) => {
      editor.select(place);
      editor.showSelection();
      editor.focus();
    };
    drawChanges(comparison, old, document, selectInOld, selectInNew);
  }
}
