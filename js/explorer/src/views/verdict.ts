// The outcome of the tested request, and the steps that lead to it.

import type { ReasonedClaim, Reasoning, Step } from "#answers";
import { byId, type Child, element, redraw, withCode } from "../dom.ts";
import { count } from "../format.ts";
import { icon } from "../icons.ts";
import { outcomeIcons, outcomePill, type Select, sectionLink } from "./parts.ts";

export function drawVerdict(reasoning: Reasoning | null, userAgent: string, timeNote: string, select: Select): void {
  if (!reasoning) {
    const sentence = "Sites ignore an invalid document, so it gives no verdict for any request.";
    announce("no-claim", "no verdict", [], sentence);
    redraw(byId("reasoning"), null, () => []);
    return;
  }
  const { outcome, reasons, sentence, consequence, header, claims, moreClaims, lookup } = reasoning;
  announce(outcome, outcome, reasons, sentence, timeNote);
  redraw(byId("reasoning"), [reasoning, userAgent], () => [
    claims.length > 0 && element("h3", {}, "Why"),
    claims.length > 0 && element("p", { class: "header claims" }, ...marked(userAgent, claims)),
    ...claims
      .toSorted((a, b) => Number(b.decides) - Number(a.decides))
      .map((claim) => claimView(claim, claims, select)),
    moreClaims > 0 && element("p", { class: "more" }, `Not shown: ${count(moreClaims, "more claim")}.`),
    lookup && element("h3", {}, "Where the address is listed"),
    lookup && element("ol", { class: "steps lookup" }, stepView(lookup, 1, select)),
    element("h3", {}, "What a site gets"),
    element("p", { class: "header" }, element("b", {}, "Sailcheck-Verdict: "), ...breakable(header)),
    element("p", { class: "consequence" }, consequence),
  ]);
}

function announce(
  outcome: Reasoning["outcome"],
  title: string,
  reasons: string[],
  sentence: string,
  timeNote = "",
): void {
  const region = byId("outcome");
  const heading = element(
    "p",
    {},
    icon(outcomeIcons[outcome]),
    element("strong", {}, title),
    ...reasons.flatMap((reason) => [" ", element("span", { class: "reason" }, reason)]),
  );
  region.dataset.outcome = outcome;
  redraw(region, [title, reasons, sentence, timeNote], () => [
    heading,
    " ",
    element("p", {}, sentence),
    timeNote && " ",
    timeNote && element("p", { class: "time-note" }, timeNote),
  ]);
}

const breakable = (header: string) => header.split(/(?<=;)/).flatMap((piece) => [piece, element("wbr", {})]);

function marked(userAgent: string, claims: ReasonedClaim[]): Child[] {
  let done = 0;
  const pieces = claims
    .toSorted((a, b) => a.place.from - b.place.from)
    .flatMap(({ place, outcome }) => {
      const before = userAgent.slice(done, place.from);
      done = place.to;
      return [before, element("mark", { "data-outcome": outcome }, userAgent.slice(place.from, place.to))];
    });
  return [...pieces, userAgent.slice(done)];
}

function claimView({ service, outcome, decides, mention, steps }: ReasonedClaim, all: ReasonedClaim[], select: Select) {
  const list = element("ol", { class: "steps" }, ...steps.map((step, index) => stepView(step, index + 1, select)));
  if (all.length === 1) return list;
  const remark = element("small", {}, [decides && "decides", mention && "mention"].filter(Boolean).join(", "));
  const summary = element("summary", {}, element("b", {}, service), remark, outcomePill(outcome));
  return element("details", { open: decides }, summary, list);
}

function stepView({ title, text, section, effect, place }: Step, number: number, select: Select) {
  const outcome = ({ confirms: "confirmed", refutes: "refuted", stops: "indeterminate", none: undefined } as const)[
    effect
  ];
  const bullet = outcome ? icon(outcomeIcons[outcome]) : String(number);
  const name = place
    ? element("button", { type: "button", class: "plain", click: (event) => select(place, event) }, title)
    : element("b", {}, title);
  return element(
    "li",
    {},
    element("span", { class: "bullet", "data-outcome": outcome, "aria-hidden": "true" }, bullet),
    name,
    section && sectionLink(section),
    element("p", {}, ...withCode(text)),
  );
}
