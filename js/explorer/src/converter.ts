// The dialog that turns an address list into a document. Its fields are part of the state, so a reload keeps them.

import type { Problem } from "#answers";
import { ask } from "./core.ts";
import { byId, byIdAs, element, fill, setValue, withCode } from "./dom.ts";
import { acceptFiles } from "./files.ts";
import { count } from "./format.ts";
import { type Bytes, type ConverterForm, editForm, finishConversion, replaceList, type State } from "./state.ts";
import { store } from "./store.ts";
import { replace } from "./undo.ts";
import { noticeButtons, showNotice } from "./views/notice.ts";
import { problem } from "./views/problems.ts";

const dialog = byIdAs("converter", HTMLDialogElement);
const list = byIdAs("list", HTMLTextAreaElement);
const services = byIdAs("service", HTMLInputElement);
const labels = byIdAs("select-labels", HTMLTextAreaElement);
const exhaustive = byIdAs("exhaustive", HTMLInputElement);
const exampleMode = byIdAs("converter-example", HTMLInputElement);
const faults = byId("converter-faults");

/** The bytes that the list's field shows. */
let shownList: Bytes | undefined;

const edit = (fields: Partial<ConverterForm>) => store.amend(editForm(store.present, fields));

export function openConverter(bytes: Bytes, origin?: string): void {
  fill(faults);
  store.amend(replaceList(store.present, bytes, origin));
  services.focus();
}

export function showConverter({ converter: form }: State): void {
  if (form.list !== shownList) list.value = new TextDecoder().decode(form.list);
  shownList = form.list;
  setValue(services, form.services);
  setValue(labels, form.labels);
  exhaustive.checked = form.exhaustive;
  exampleMode.checked = form.exampleMode;
  if (form.isOpen === dialog.open) return;
  if (form.isOpen) {
    fill(faults);
    dialog.showModal();
    (list.value ? services : list).focus();
  } else {
    dialog.close();
  }
}

export function watchConverter(): void {
  acceptFiles("open-list", "list-file", dialog, (bytes) => openConverter(bytes));
  byId("convert").addEventListener("click", () => edit({ isOpen: true }));
  byId("converter-cancel").addEventListener("click", () => edit({ isOpen: false }));
  dialog.addEventListener("cancel", ({ target }) => target === dialog && edit({ isOpen: false }));
  dialog.addEventListener("close", () => edit({ isOpen: dialog.open }));
  services.addEventListener("input", () => edit({ services: services.value }));
  labels.addEventListener("input", () => edit({ labels: labels.value }));
  exhaustive.addEventListener("change", () => edit({ exhaustive: exhaustive.checked }));
  exampleMode.addEventListener("change", () => edit({ exampleMode: exampleMode.checked }));

  let isAllSelected = false;
  list.addEventListener("beforeinput", ({ inputType }) => {
    const unselected = list.value.slice(0, list.selectionStart) + list.value.slice(list.selectionEnd);
    isAllSelected = !inputType.startsWith("history") && unselected.trim() === "";
  });
  list.addEventListener("input", () => {
    shownList = new TextEncoder().encode(list.value);
    if (isAllSelected || list.value === "") store.amend(replaceList(store.present, shownList));
    else edit({ list: shownList });
    // Chromium reports an insertion of several lines as several inputs.
    isAllSelected = false;
  });

  byId("converter-form").addEventListener("submit", (event) => {
    event.preventDefault();
    void convert(store.present.converter);
  });
}

async function convert(form: ConverterForm): Promise<void> {
  const { document, fault, problems } = await ask("convert", form, Date.now());
  // The form was edited, cancelled or already converted while the worker ran.
  if (store.present.converter !== form) return;
  if (document === null) {
    fill(
      faults,
      fault && element("p", { class: "notice failure" }, ...withCode(`Not converted: ${fault}.`)),
      element("ul", { class: "problems" }, ...problems.map((found) => problem(found, select))),
    );
    faults.scrollIntoView({ block: "nearest" });
    return;
  }
  // Closed first, so that Undo does not open the dialog again.
  edit({ isOpen: false });
  replace(
    finishConversion(store.present, new TextEncoder().encode(document)),
    "The converted list replaced your document.",
  );
  if (problems.length === 0) return;
  showNotice(
    element("p", {}, `The list was converted, with ${count(problems.length, "warning")}:`),
    element("ul", { class: "problems" }, ...problems.map((warning) => problem(warning))),
    noticeButtons(),
  );
}

function select({ from, to }: Problem["place"]): void {
  list.setSelectionRange(from, to);
  list.focus();
}
