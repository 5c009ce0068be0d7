// Services on the left, sets on the right, and a line for each reference.

import type { Senders, ServiceRow, SetRow } from "#answers";
import { byId, element, fill, shape } from "../dom.ts";
import { count, prefixes } from "../format.ts";
import { assertion, hue, type Select } from "./parts.ts";

export function drawSenders(senders: Senders, search: string, select: Select): void {
  const { services, sets, moreServices, moreSets } = senders;
  const rows = Math.max(services.length, sets.length);
  if (rows === 0) {
    const reason = search ? "No service or set matches that name." : "The document lists no services and no sets.";
    fill(byId("senders"), element("p", { class: "empty" }, reason));
    return;
  }
  const more = [moreServices > 0 && count(moreServices, "more service"), moreSets > 0 && count(moreSets, "more set")];
  const left = more.filter(Boolean).join(" and ");
  fill(
    byId("senders"),
    element(
      "div",
      { class: "flow", "--rows": rows },
      element("h4", {}, "Services"),
      element("ul", {}, ...services.map((service) => element("li", {}, serviceNode(service, sets, select)))),
      wires(senders, rows),
      element("h4", {}, "Prefix sets"),
      element("ul", {}, ...sets.map((set) => element("li", {}, setNode(set, select)))),
    ),
    left && element("p", { class: "more" }, `Not shown: ${left}. Search for them by name.`),
  );
}

function serviceNode(service: ServiceRow, sets: SetRow[], select: Select) {
  const sources = sets.filter(({ id }) => service.sets.includes(id)).map(({ name }) => name ?? "its own prefixes");
  return element(
    "button",
    {
      type: "button",
      class: "node service",
      "data-service": service.id,
      "data-sets": service.sets.join(" "),
      click: (event) => select(service.place, event),
    },
    element("b", {}, service.name),
    element(
      "small",
      {},
      service.exhaustive ? assertion("exhaustive") : element("span", {}, "not exhaustive"),
      !service.hasPrefixes && element("span", {}, "no prefixes"),
    ),
    sources.length > 0 && element("span", { class: "unseen" }, `, sends from ${sources.join(", ")}`),
  );
}

function setNode({ id, name, exclusive, role, prefixes: size, place }: SetRow, select: Select) {
  const detail = { used: prefixes(size), held: "no service", ignored: "unused, so ignored" }[role];
  return element(
    "button",
    {
      type: "button",
      class: `node set tinted ${role}${exclusive ? " exclusive" : ""}`,
      "--hue": hue(id),
      "data-sets": id,
      click: (event) => place && select(place, event),
    },
    name === null ? element("i", {}, "listed directly") : element("b", {}, name),
    element("small", {}, exclusive && assertion("exclusive"), element("span", {}, detail)),
  );
}

/** All rows have the same height, so the drawing is scaled to them and nothing is measured. */
function wires({ services, sets }: Senders, rows: number) {
  const paths = services.flatMap((service, from) =>
    service.sets.map((id) => {
      const [start, end] = [from + 0.5, sets.findIndex((set) => set.id === id) + 0.5];
      const d = `M0 ${start}C.55 ${start} .45 ${end} 1 ${end}`;
      return shape("path", { d, class: "tinted", "--hue": hue(id), "data-service": service.id, "data-sets": id });
    }),
  );
  const frame = { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none" };
  return shape("svg", { class: "wires", "aria-hidden": "true", ...frame }, ...paths);
}
