// How long a copy of the document can be used. Below that are the limits, of which the earliest sets the expiry.

import type { Lifetime, Term } from "#answers";
import { byId, element, redraw } from "../dom.ts";
import { day, duration, moment, relative } from "../format.ts";
import { EXPIRY_STEP, hasExpired, LAST_STEP, type TimeAxis } from "../time-axis.ts";
import type { Select } from "./parts.ts";

export function drawLifetime(lifetime: Lifetime, axis: TimeAxis, select: Select): void {
  const { modified, modifiedPlace, received, effectiveExpiry, terms } = lifetime;
  const isOver = hasExpired(lifetime);
  const milestone = (title: string, time: string) => [element("b", {}, title), element("small", {}, time)];
  redraw(byId("lifetime"), lifetime, () => [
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
        element("p", { class: "milestone" }, ...milestone(isOver ? "Before expiry" : "Received", moment(axis.start))),
        element("p", { class: "milestone" }, ...milestone("Effective expiry", moment(effectiveExpiry))),
      ),
      element("div", { class: "before" }),
      element(
        "div",
        { class: "life" },
        element("p", {}, isOver ? "Was usable" : `Usable for ${duration(effectiveExpiry - received)}`),
        element("p", {}, "Expired"),
        element("i", { class: "cursor", title: "The time of the request that you are testing" }),
      ),
      ...terms.flatMap((term) => termRow(term, axis, select)),
    ),
  ]);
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
  byId("lifetime").style.setProperty("--cursor", String(step / LAST_STEP));
}
