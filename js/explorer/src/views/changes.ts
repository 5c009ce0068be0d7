// What a new version changes for requests.

import { area, element, fill } from "../dom.ts";
import { count, moment, names } from "../format.ts";
import { icon } from "../icons.ts";
import type { Change, Comparison, Diagnostic, Outcome } from "../model.ts";
import { outcomePill, type Select } from "./parts.ts";
import { problem } from "./problems.ts";

export function drawChanges({ diff, inOld, inNew }: Comparison, selectInOld: Select, selectInNew: Select): void {
  const { valid, changes, changeCount, complete, safeFrom } = diff;
  const list = (title: string, diagnostics: Diagnostic[], select: Select) =>
    diagnostics.length === 0
      ? []
      : [element("h4", {}, title), element("ul", { class: "problems" }, ...diagnostics.map((d) => problem(d, select)))];
  const unchanged = "No verdict changes. Edit the document, or give another old version below.";
  fill(
    area("changes"),
    !valid && element("p", { class: "empty" }, "Only valid versions can be compared."),
    valid && complete && changeCount === 0 && element("p", { class: "empty" }, unchanged),
    safeFrom && wait(Date.parse(safeFrom)),
    changes.length > 0 && element("ul", { class: "changes" }, ...changes.map(changeView)),
    changeCount > changes.length &&
      element("p", { class: "more" }, `Not shown: ${count(changeCount - changes.length, "more change")}.`),
    ...list("In the old version", inOld, selectInOld),
    ...list("In the new version", inNew, selectInNew),
  );
}

const wait = (safeFrom: number) =>
  element(
    "div",
    { class: "wait", "data-outcome": "unconfirmed" },
    icon("clock"),
    element("strong", {}, `Safe from ${moment(safeFrom)} UTC`),
    element("p", {}, "If you publish now, holders of the old version refute what the new one allows until then."),
  );

/** In a comparison, the one way to be indeterminate is that a version lacks the service. */
const side = (outcome: Outcome) => outcomePill(outcome, outcome === "indeterminate" ? "not listed" : outcome);

function changeView({ before, after, services, serviceCount, ranges, rangeCount, elsewhere }: Change) {
  const range = ({ first, last, prefix }: Change["ranges"][number]) =>
    element("code", {}, prefix ?? `${first} – ${last}`);
  return element(
    "li",
    {},
    element("b", {}, names({ shown: services, total: serviceCount })),
    element(
      "p",
      { class: "turn" },
      side(before),
      icon("arrow"),
      element("span", { class: "unseen" }, " becomes "),
      side(after),
    ),
    element(
      "p",
      { class: "ranges" },
      ...ranges.map(range),
      rangeCount > ranges.length && `and ${count(rangeCount - ranges.length, "more range")}`,
      elsewhere && "From any other address outside the listed prefixes",
    ),
  );
}
