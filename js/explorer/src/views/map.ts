// The address space as boxes within boxes, each with a strip that shows its content to scale.

import type { Block, BlockNames, Names, Region } from "#answers";
import { byId, type Child, element, fill, redraw } from "../dom.ts";
import { prefixes } from "../format.ts";
import { icon } from "../icons.ts";
import { assertion, hue, type Select } from "./parts.ts";

export interface MapActions {
  select: Select;
  /** Asks for the map within the last of these prefixes. */
  zoom(trail: string[]): void;
  listNames(block: string, which: keyof BlockNames): void;
}

interface BlockActions extends MapActions {
  open(prefix: string): void;
}

export function drawMap(regions: Region[], trail: string[], actions: MapActions): void {
  const open = (prefix: string) => actions.zoom([...trail, prefix]);
  fill(
    byId("map"),
    trail.length > 0 && crumbs(trail, actions),
    ...regions.map((region) => regionView(region, { ...actions, open })),
    regions.length === 0 && element("p", { class: "empty" }, "No prefix is listed here."),
  );
}

function crumbs(trail: string[], { zoom }: MapActions) {
  const crumb = (text: string, depth: number) =>
    element("button", { type: "button", class: "plain", click: () => zoom(trail.slice(0, depth)) }, text);
  return element("div", { class: "crumbs" }, ...["Everything", ...trail].map(crumb));
}

function regionView({ family, extent, first, last, prefixes: size, blocks }: Region, actions: BlockActions) {
  const isSpread = blocks.length > 1;
  const within = isSpread && !extent.endsWith("/0") && ` within ${extent}`;
  return element(
    "div",
    { class: "region" },
    element("h4", {}, family, " ", element("span", {}, prefixes(size), within)),
    isSpread && strip(blocks),
    isSpread && element("div", { class: "ends" }, element("span", {}, first), element("span", {}, last)),
    boxes(blocks, actions),
  );
}

const tint = ({ sets, exclusive, services }: Block, kind: string) => ({
  class: `${kind} tinted${exclusive ? " exclusive" : ""}${services ? "" : " mixed"}`,
  "--hue": hue(sets[0] ?? 0),
  "data-sets": sets.join(" "),
});

function strip(blocks: Block[]) {
  const mark = (block: Block) =>
    element("i", { ...tint(block, "mark"), "data-prefix": block.prefix, "--start": block.start, "--size": block.size });
  return element("div", { class: "strip", "aria-hidden": "true" }, ...blocks.map(mark));
}

/** Neighbours of the same sets, with nothing drawn inside them, share a box. */
function boxes(blocks: Block[], actions: BlockActions): HTMLElement {
  const groups = [...Map.groupBy(blocks, (block) => block.boxIndex).values()];
  return element("ul", { class: "boxes" }, ...groups.map((alike) => box(alike, actions)));
}

function box(alike: Block[], actions: BlockActions): Child {
  const [first, last] = [alike.at(0), alike.at(-1)];
  if (!first || !last) return undefined;
  const size = last.start + last.size - first.start;
  const kind = alike.length > 1 ? "box shared" : first.blocks.length > 0 ? "box nest" : "box";
  const placing = { "--size": size, "--slide": size < 1 ? first.start / (1 - size) : 0 };
  const content = alike.length > 1 ? sharedContent(first, alike, actions) : ownContent(first, actions);
  return element("li", { ...tint(first, kind), ...placing }, ...content);
}

function ownContent(block: Block, actions: BlockActions): Child[] {
  const { prefix, exclusive, inside, blocks, listed } = block;
  const title = element("span", { class: "title" }, ...heading(block), exclusive && assertion("exclusive"));
  const label = [blockButton(block, "label", actions, title), caption(block, actions)];
  if (blocks.length > 0) return [...label, strip(blocks), boxes(blocks, actions)];
  const zoom = { type: "button", class: "plain inside", "data-hides": prefix, click: () => actions.open(prefix) };
  return [...label, listed && inside > 0 && element("button", zoom, icon("zoom"), `${prefixes(inside)} inside`)];
}

function sharedContent(first: Block, alike: Block[], actions: BlockActions): Child[] {
  const chip = (block: Block) =>
    blockButton(block, "chip", actions, element("span", { class: "title" }, ...heading(block)));
  const title = element(
    "span",
    { class: "title" },
    element("b", {}, ...senders(first, actions)),
    first.exclusive && assertion("exclusive"),
  );
  return [
    element("p", { class: "label" }, title, carving(alike.find(({ listed }) => listed) ?? first, actions)),
    element("div", { class: "chips" }, ...alike.map(chip)),
  ];
}

/** A click selects a prefix in the text, or zooms into a group. */
function blockButton({ prefix, listed }: Block, kind: string, { select, open }: BlockActions, ...content: Child[]) {
  const click = (event: Event) => (listed ? listed.place && select(listed.place, event) : open(prefix));
  const properties = { type: "button", class: `plain ${kind}${listed ? "" : " group"}`, "data-prefix": prefix, click };
  return element("button", properties, ...content);
}

function heading({ prefix, listed, inside }: Block): Child[] {
  const code = element("code", {}, prefix);
  return listed ? [code] : [icon("zoom"), element("span", {}, `${inside.toLocaleString("en")} in `, code)];
}

const caption = (block: Block, actions: BlockActions) =>
  element("p", { class: "caption" }, element("small", {}, ...senders(block, actions)), carving(block, actions));

function senders({ prefix, services }: Block, { listNames }: BlockActions): Child[] {
  if (!services) return ["Mixed: zoom in to see who sends"];
  return services.total > 0 ? names(services, () => listNames(prefix, "services")) : ["No service sends from here"];
}

function carving({ prefix, listed }: Block, { listNames }: BlockActions): Child {
  if (!listed?.carvedFrom.total) return undefined;
  const excluded = names(listed.carvedFrom, () => listNames(prefix, "carvedFrom"));
  return element("small", { class: "carved" }, icon("carved"), element("span", {}, "Not listed for ", ...excluded));
}

function names({ shown, total }: Names, click: () => void): Child[] {
  const more = `and ${(total - shown.length).toLocaleString("en")} more`;
  const rest =
    total > shown.length ? [" ", element("button", { type: "button", class: "plain rest", click }, more)] : [];
  return [shown.join(", "), ...rest];
}

/** Says that the tested address is not on the zoomed map. Without a text, it removes the note. */
export function showOutsideNote(text?: string, zoomOut?: () => void): void {
  byId("map-note").hidden = !text;
  redraw(byId("map-note"), text ?? "", () => [
    text,
    zoomOut && element("button", { type: "button", click: zoomOut }, "Show it"),
  ]);
}

/** Puts a pin on the prefix that governs the tested address. If that prefix is not drawn, the pin goes on its group. */
export function pinAddress(enclosingPrefixes: string[], address: string): void {
  const map = byId("map");
  map.querySelector(".pin")?.remove();
  const hosts = enclosingPrefixes.map((prefix, distance) =>
    map.querySelector(
      distance === 0
        ? `[data-prefix="${prefix}"] .title`
        : `.group[data-prefix="${prefix}"] .title, [data-hides="${prefix}"]`,
    ),
  );
  const text = element("span", {}, address);
  hosts
    .find(Boolean)
    ?.append(element("span", { class: "pin", title: "The address that you are testing" }, icon("pin"), text));
}
