// The life of a copy, and below it the terms of which the earliest ends it.

import { area, element, fill } from "../dom.ts";
import { day, duration, moment, relative } from "../format.ts";
import type { Lifetime, Term } from "../model.ts";
import { EXPIRY_STEP, LAST_STEP, type TimeAxis } from "../time-axis.ts";
import type { Select } from "./parts.ts";

export function drawLifetime(lifetime: Lifetime, axis: TimeAxis, select: Select): void {
  const { modified, modifiedPlace, received, effectiveExpiry, terms } = lifetime;
  const hasExpired = effectiveExpiry <= received;
  const milestone = (title: string, time: string) => [element("b", {}, title), element("small", {}, time)];
  fill(
    area("lifetime"),
    element(
      "div",
      { class: "timeline", "--expiry": EXPIRY_STEP / LAST_STEP },
      element(
        "button",
        { type: "button", class: "plain milestone", click: (event) => select(modifiedPlace, event) },
        ...milestone("Modified", day(modified)),
      ),
      element(
        "div",
        { class: "milestones" },
        element("p", { class: "milestone" }, ...milestone(hasExpired ? "Earlier" : "Received", moment(axis.start))),
        element("p", { class: "milestone" }, ...milestone("Effective expiry", moment(effectiveExpiry))),
      ),
      element("div", { class: "before" }),
      element(
        "div",
        { class: "life" },
        element("p", {}, hasExpired ? "Was in force" : `In force for ${duration(effectiveExpiry - received)}`),
        element("p", {}, "Expired"),
        element("i", { class: "cursor", title: "The time of the request under test" }),
      ),
      ...terms.flatMap((term) => termRow(term, axis, select)),
    ),
  );
}

function termRow({ key, ends, decides, place }: Term, axis: TimeAxis, select: Select) {
  const step = axis.stepAt(ends);
  const kind = `term${decides ? " decides" : ""}${step > LAST_STEP ? " beyond" : ""}`;
  const name = place
    ? element("button", { type: "button", class: "plain key", click: (event) => select(place, event) }, key)
    : element("p", { class: "key" }, "30-day limit");
  const text = `${relative(ends - axis.now)}${decides ? ", the earliest" : ""}`;
  return [name, element("p", { class: kind, "--end": Math.min(step / LAST_STEP, 1) }, text)];
}

export function moveCursor(step: number): void {
  area("lifetime").style.setProperty("--cursor", String(step / LAST_STEP));
}
