// The dialog that turns an address list into a document.

import { ask } from "./core.ts";
import { area, element, fill, part, prose } from "./dom.ts";
import type { Bytes } from "./editor.ts";
import { acceptFiles } from "./files.ts";
import type { Diagnostic } from "./model.ts";
import { problem } from "./views/problems.ts";

const dialog = part("converter", HTMLDialogElement);
const list = part("list", HTMLTextAreaElement);
const service = part("service", HTMLInputElement);
const faults = area("converter-faults");

/** A list's bytes, for as long as it is not edited. */
let file: Bytes | undefined;

export function openConverter(bytes?: Bytes): void {
  fill(faults);
  dialog.showModal();
  if (bytes) {
    file = bytes;
    list.value = new TextDecoder().decode(bytes);
  }
  (list.value ? service : list).focus();
}

export function watchConverter(isExample: () => boolean, converted: (document: Bytes, left: Diagnostic[]) => void) {
  acceptFiles("open-list", "list-file", dialog, openConverter);
  area("convert").addEventListener("click", () => openConverter());
  area("converter-cancel").addEventListener("click", () => dialog.close());
  list.addEventListener("input", () => {
    file = undefined;
  });
  area("converter-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const bytes = file ?? new TextEncoder().encode(list.value);
    const exhaustive = part("complete", HTMLInputElement).checked;
    const { document, fault, diagnostics } = await ask(
      "convert",
      bytes,
      service.value,
      exhaustive,
      isExample(),
      Date.now(),
    );
    if (document === null) {
      fill(
        faults,
        fault && element("p", { class: "notice failure" }, ...prose(`Not converted: ${fault}.`)),
        element("ul", { class: "problems" }, ...diagnostics.map((diagnostic) => problem(diagnostic, select))),
      );
    } else {
      dialog.close();
      converted(new TextEncoder().encode(document), diagnostics);
    }
  });
}

function select({ from, to }: Diagnostic["place"]): void {
  list.setSelectionRange(from, to);
  list.focus();
}
