// The dialog that turns an address list into a document.

import type { Problem } from "#answers";
import { ask } from "./core.ts";
import { area, element, fill, part, prose } from "./dom.ts";
import { acceptFiles } from "./files.ts";
import { work } from "./history.ts";
import { type Bytes, own } from "./state.ts";
import { problem } from "./views/problems.ts";

const dialog = part("converter", HTMLDialogElement);
const list = part("list", HTMLTextAreaElement);
const service = part("service", HTMLInputElement);
const labels = part("select-labels", HTMLTextAreaElement);
const form = part("converter-form", HTMLFormElement);
const faults = area("converter-faults");

/** A list's bytes, for as long as it is not edited. */
let file: Bytes | undefined;

/** Without bytes, it shows what was left in it when it was cancelled. */
export function openConverter(bytes?: Bytes): void {
  fill(faults);
  dialog.showModal();
  if (bytes) {
    // The names, the labels and the assertion were meant for the list before.
    if (list.value) form.reset();
    file = bytes;
    list.value = new TextDecoder().decode(bytes);
  }
  (list.value ? service : list).focus();
}

export function watchConverter(converted: (document: Bytes, left: Problem[]) => void) {
  acceptFiles("open-list", "list-file", dialog, openConverter);
  area("convert").addEventListener("click", () => openConverter());
  area("converter-cancel").addEventListener("click", () => dialog.close());
  list.addEventListener("input", () => {
    file = undefined;
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const bytes = file ?? new TextEncoder().encode(list.value);
    const exhaustive = part("complete", HTMLInputElement).checked;
    const { exampleMode } = own(work.present);
    const { document, fault, problems } = await ask(
      "convert",
      bytes,
      service.value,
      labels.value,
      exhaustive,
      exampleMode,
      Date.now(),
    );
    if (document === null) {
      fill(
        faults,
        fault && element("p", { class: "notice failure" }, ...prose(`Not converted: ${fault}.`)),
        element("ul", { class: "problems" }, ...problems.map((found) => problem(found, select))),
      );
    } else {
      dialog.close();
      form.reset();
      file = undefined;
      converted(new TextEncoder().encode(document), problems);
    }
  });
}

function select({ from, to }: Problem["place"]): void {
  list.setSelectionRange(from, to);
  list.focus();
}
