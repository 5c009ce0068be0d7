// Whether the document is valid, and its diagnostics.

import type { Analysis, Problem } from "#answers";
import { byId, type Child, element, redraw, withCode } from "../dom.ts";
import { count, prefixes } from "../format.ts";
import { icon } from "../icons.ts";
import { hasExpired } from "../time-axis.ts";
import { outcomePill, type Select, sectionLink } from "./parts.ts";

export function drawProblems({ kind, problems, summary }: Analysis, select: Select, convert: () => void): void {
  const errors = problems.filter(({ isError }) => isError);
  const warnings = problems.filter(({ isError }) => !isError);
  const totals = summary?.totals;
  const isCutShort = problems.some(({ code }) => code === "too-many-diagnostics");
  const faults = isCutShort
    ? [`over ${count(problems.length - 1, "problem")}`]
    : [errors.length > 0 && count(errors.length, "error"), warnings.length > 0 && count(warnings.length, "warning")];
  const facts = [...(totals ? [count(totals.services, "service"), prefixes(totals.prefixes)] : []), ...faults];

  const pill = validity(summary);
  const line = kind === "list" ? "not a SAIL document" : facts.filter(Boolean).join(" · ");
  redraw(byId("validity"), [pill.textContent, line], () => [pill, " ", element("span", {}, line)]);
  redraw(byId("problems"), [kind, problems], () =>
    kind === "list" ? [offerToConvert(convert)] : [...errors, ...warnings].map((found) => problem(found, select)),
  );
}

function validity(summary: Analysis["summary"]) {
  if (!summary) return outcomePill("refuted", "Invalid");
  if (hasExpired(summary.lifetime)) return outcomePill("refuted", "Expired");
  return outcomePill("confirmed", summary.totals.exampleOnly ? "Valid example" : "Valid");
}

const offerToConvert = (click: () => void): Child =>
  element(
    "li",
    { class: "offer" },
    "This is an address list. You can convert it into a document.",
    element("button", { type: "button", click }, "Convert it"),
  );

export function problem({ isError, message, code, section, line, column, place }: Problem, select?: Select) {
  const severity = isError ? "error" : "warning";
  const text = [element("span", { class: "unseen" }, `${severity}: `), ...withCode(message)];
  return element(
    "li",
    { class: severity },
    icon(severity),
    select
      ? element("button", { type: "button", class: "plain", click: (event) => select(place, event) }, ...text)
      : element("span", {}, ...text),
    element("small", {}, `Line ${line}, column ${column} · ${code}`, section && " · ", section && sectionLink(section)),
  );
}
