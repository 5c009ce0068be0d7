// Small pieces that several views draw.

import type { Outcome, Place } from "#answers";
import { element } from "../dom.ts";
import { type IconName, icon } from "../icons.ts";

/** Selects a place in the text. `cause` is the click that asked for it. */
export type Select = (place: Place, cause: Event) => void;

export const outcomeIcons: Record<Outcome, IconName> = {
  confirmed: "check",
  refuted: "cross",
  unconfirmed: "question",
  indeterminate: "pause",
  "no-claim": "dash",
};

export const outcomePill = (outcome: Outcome, text: string = outcome) =>
  element("span", { class: "pill", "data-outcome": outcome }, icon(outcomeIcons[outcome]), text);

export const assertion = (name: "exhaustive" | "exclusive") => element("span", { class: "tag" }, icon(name), name);

export function sectionLink(section: string) {
  const href = `https://datatracker.ietf.org/doc/html/draft-kelley-webbotauth-sail-00#section-${section}`;
  const title = `Section ${section} of the draft`;
  return element("a", { class: "section", href, title, target: "_blank", rel: "noreferrer" }, `§${section}`);
}

/** Red and green are left out, because they mark outcomes. */
const HUES = [258, 60, 305, 200, 350, 105];

/** A set has one colour in every diagram. */
export const hue = (set: number) => HUES[set % HUES.length];
