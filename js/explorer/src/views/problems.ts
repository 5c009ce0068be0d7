// Whether the document is valid, and its diagnostics.

import { area, element, fill, prose } from "../dom.ts";
import { count, prefixes } from "../format.ts";
import { icon } from "../icons.ts";
import type { Analysis, Diagnostic } from "../model.ts";
import { outcomePill, type Select, sectionLink } from "./parts.ts";

export function drawProblems({ diagnostics, outline }: Analysis, select: Select): void {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  const totals = outline?.totals;
  const isCutShort = diagnostics.some(({ code }) => code === "too-many-diagnostics");
  const faults = isCutShort
    ? [`over ${count(diagnostics.length - 1, "problem")}`]
    : [errors.length > 0 && count(errors.length, "error"), warnings.length > 0 && count(warnings.length, "warning")];
  const facts = [...(totals ? [count(totals.services, "service"), prefixes(totals.prefixes)] : []), ...faults];

  const pill = totals
    ? outcomePill("confirmed", totals.exampleOnly ? "Valid example" : "Valid")
    : outcomePill("refuted", "Invalid");
  const summary = element("span", {}, facts.filter(Boolean).join(" · "));
  // A live region that is filled again is read out again.
  if (area("validity").textContent !== `${pill.textContent} ${summary.textContent}`) {
    fill(area("validity"), pill, " ", summary);
  }
  fill(area("problems"), ...[...errors, ...warnings].map((diagnostic) => problem(diagnostic, select)));
}

export function problem({ severity, message, code, section, line, column, place }: Diagnostic, select?: Select) {
  const text = [element("span", { class: "unseen" }, `${severity}: `), ...prose(message)];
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
