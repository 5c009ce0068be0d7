// Opens an example or a file.

import { openConverter } from "./converter.ts";
import { ask } from "./core.ts";
import { byIdAs, element, fill } from "./dom.ts";
import { examples, stateOf } from "./examples.ts";
import { acceptFiles } from "./files.ts";
import { publishedFileName } from "./origin.ts";
import { loadDocument, replaceDocument, type State } from "./state.ts";
import { store } from "./store.ts";
import { replace } from "./undo.ts";

const picker = byIdAs("examples", HTMLSelectElement);

export function showExample({ example }: State): void {
  picker.selectedIndex = examples.findIndex(({ title }) => title === example) + 1;
}

export function watchSources(): void {
  const heading = element("option", { disabled: true }, "Examples");
  fill(picker, heading, ...examples.map(({ title }) => new Option(title)));
  picker.addEventListener("change", () => {
    const example = examples[picker.selectedIndex - 1];
    // Arrow keys open the examples one by one. They form one group, so that one Undo goes back past all of them.
    if (example) replace(stateOf(example), "The example replaced your work.", "example");
  });

  acceptFiles("open", "file", document.body, async (bytes, name) => {
    if (/\.(json|csv)$/i.test(name) || (await ask("recognise", bytes)) === "list") return openConverter(bytes);
    const { present } = store;
    const state =
      name === publishedFileName(present.origin)
        ? loadDocument(present, bytes, present.origin)
        : replaceDocument(present, bytes, `the file ${name}`);
    replace(state, `${name} replaced your document.`);
  });
}
