// The three diagrams, and what the user searches for or zooms to in them.

import type { Reasoning } from "#answers";
import { ask } from "./core.ts";
import { byId, byIdAs, fill } from "./dom.ts";
import { watchHighlight } from "./views/highlight.ts";
import { drawMap, type MapActions, pinAddress, showOutsideNote } from "./views/map.ts";
import { showNames } from "./views/names-dialog.ts";
import type { Select } from "./views/parts.ts";
import { drawSenders } from "./views/senders.ts";

export class Diagrams {
  readonly #search = byIdAs("search", HTMLInputElement);
  readonly #drawings = byId("drawings");
  readonly #changed: () => void;
  /** The prefixes that the map is zoomed into, outermost first. */
  #trail: string[] = [];
  #lastAddress: string | null = null;

  constructor(changed: () => void) {
    this.#changed = changed;
    this.#search.addEventListener("input", changed);
    watchHighlight(this.#drawings);
  }

  /** Clears the search and the zoom, for another document. */
  reset(): void {
    this.#search.value = "";
    this.#trail = [];
    this.#drawings.hidden = true;
  }

  /** While the document is invalid, its last diagrams stay on screen, faded, so that the page does not jump. */
  async draw(select: Select): Promise<void> {
    const [search, trail] = [this.#search.value, this.#trail];
    const [senders, regions] = await Promise.all([ask("senders", search), ask("map", trail.at(-1))]);
    this.#drawings.inert = !senders;
    byId("stale").hidden = Boolean(senders);
    if (!senders || !regions) {
      const remedy = this.#drawings.hidden
        ? "Sites would ignore the whole document. Fix the errors in the editor to see the diagrams."
        : "Sites would ignore the whole document. The diagrams show the last valid text.";
      fill(byId("stale-remedy"), remedy);
      return;
    }
    this.#drawings.hidden = false;
    this.#search.hidden = !search && senders.moreServices + senders.moreSets === 0;
    drawSenders(senders, search, select);

    const hadFocus = byId("map").contains(document.activeElement);
    drawMap(regions, trail, { select, listNames, zoom: (trail) => this.#zoom(trail) });
    if (hadFocus) byId("map").querySelector("button")?.focus();
  }

  /** Marks the tested address on the map. The map zooms out far enough to show a new address. */
  locate(reasoning: Reasoning | null): void {
    const { address = null, enclosingPrefixes = [] } = reasoning ?? {};
    const isNew = address !== null && address !== this.#lastAddress;
    if (reasoning) this.#lastAddress = address;
    pinAddress(enclosingPrefixes, address ?? "");
    const trail = this.#trail.filter((prefix) => enclosingPrefixes.includes(prefix));
    const zoomOut = () => this.#zoom(trail);
    if (address === null || trail.length === this.#trail.length) showOutsideNote();
    else if (enclosingPrefixes.length === 0) showOutsideNote(`${address} is not in any listed prefix.`);
    else if (isNew) zoomOut();
    else showOutsideNote(`${address} is outside this part of the map.`, zoomOut);
  }

  #zoom(trail: string[]): void {
    this.#trail = trail;
    this.#changed();
  }
}

const listNames: MapActions["listNames"] = async (block, which) => {
  const names = await ask("blockNames", block);
  if (names)
    showNames(which === "services" ? `Services that send from ${block}` : `${block} is not listed for`, names[which]);
};
