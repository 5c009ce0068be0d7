// The dialog behind "and N more" in the map.

import { byId, byIdAs, element, fill } from "../dom.ts";

export function showNames(title: string, names: string[]): void {
  fill(byId("names-title"), title);
  fill(byId("names-list"), ...names.map((name) => element("li", {}, name)));
  byIdAs("names", HTMLDialogElement).showModal();
}
