import { byId, type Child, element, fill } from "../dom.ts";

const SHOWN_FOR = 8000;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Shows a short message. Without children, it removes the message. */
export function toast(...children: Child[]): void {
  fill(byId("toast"), children.length > 0 && element("p", {}, ...children));
  clearTimeout(timer);
  timer = setTimeout(() => fill(byId("toast")), SHOWN_FOR);
}
