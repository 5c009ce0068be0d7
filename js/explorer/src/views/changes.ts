// What a new version changes for requests.

import type { Change, Comparison, Outcome, Problem, Remark } from "#answers";
import { byId, type Child, element, redraw } from "../dom.ts";
import { count, names, noEarlierThan } from "../format.ts";
import { type IconName, icon } from "../icons.ts";
import { isSame } from "../overlap.ts";
import { serviceNames, shareService } from "../services.ts";
import type { Bytes, Version } from "../state.ts";
import { outcomePill, type Select } from "./parts.ts";
import { problem } from "./problems.ts";

const UNRELATED =
  "The two versions have no service in common, so the old version may be the wrong one. Choose the version that you publish today.";

export function drawChanges(
  comparison: Comparison,
  old: Version | undefined,
  document: Bytes,
  selectInOld: Select,
  selectInNew: Select,
) {
  const { changes, inOld, inNew } = comparison;
  const isSameText = old !== undefined && isSame(old.text, document);
  const isRelated = old !== undefined && (isSameText || shareService(old.text, document));
  const isCompared = old !== undefined && !comparison.remarks.some(({ kind }) => kind === "invalid");
  // "Safe at once" is about the version that sites have. Another operator's document, or none, says nothing about that.
  const remarks = comparison.remarks.filter(({ kind }) => isRelated || kind !== "safe-at-once");
  const services = old ? serviceNames(old.text) : [];
  const listed = names({ shown: services.slice(0, 3), total: services.length }) || "no services";
  const list = (title: string, problems: Problem[], select: Select) =>
    problems.length === 0
      ? []
      : [element("h4", {}, title), element("ul", { class: "problems" }, ...problems.map((p) => problem(p, select)))];
  redraw(byId("changes"), [comparison, old?.source, listed, isSameText, isRelated], () => [
    old &&
      element(
        "p",
        { class: "old-version" },
        "The old version is ",
        element("b", {}, old.source),
        `. It lists ${listed}.`,
      ),
    isCompared && !isRelated && element("p", { class: "notice" }, UNRELATED),
    ...remarks.map((remark) => remarkView(remark, isSameText)),
    changes.length > 0 && element("ul", { class: "changes" }, ...changes.map(changeView)),
    ...list("In the old version", isSameText ? [] : inOld, selectInOld),
    ...list("In the new version", inNew, selectInNew),
  ]);
}

function remarkView(remark: Remark, isSameText: boolean): NonNullable<Child> {
  const plain = (text: string, kind = "remark") => element("p", { class: kind }, text);
  const advice = (tone: Outcome, sign: IconName, title: string, text: string) =>
    element(
      "div",
      { class: `advice ${remark.kind}`, "data-outcome": tone },
      icon(sign),
      element("strong", {}, title),
      element("p", {}, text),
    );
  switch (remark.kind) {
    case "invalid":
      return plain("Only valid versions can be compared.", "empty");
    case "first":
      return plain(
        "There is no old version. If you already publish a document, add it below to see when new addresses are safe.",
        "notice",
      );
    case "count": {
      const { found, shown, complete } = remark;
      const same = "No verdict changes: the two texts are the same. Edit the document, or choose an old version below.";
      if (complete && found === 0) return plain(isSameText ? same : "No verdict changes.", "empty");
      const cut = complete && shown === found ? "" : `, of which ${shown} are shown`;
      return plain(`${complete ? "" : "At least "}${count(found, "verdict change")}${cut}.`);
    }
    case "expiry":
      return plain(
        `A copy received now expires ${noEarlierThan(remark.new)}, instead of ${noEarlierThan(remark.old)}.`,
      );
    case "stop-first":
      return advice(
        "refuted",
        "warning",
        "Move your traffic first",
        "Before you publish, stop sending from the addresses that become refuted.",
      );
    case "wait":
      return advice(
        "unconfirmed",
        "clock",
        `New addresses are safe from ${noEarlierThan(remark.until)}`,
        "If you publish now, sites can keep the old version until then. The old version refutes requests from the new addresses.",
      );
    case "safe-at-once":
      return advice("confirmed", "check", "New addresses are safe at once", "No copy of the old version refutes them.");
  }
}

/** In a comparison, `indeterminate` always means that a version does not list the service. */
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
