import { area, type Child, element, fill } from "../dom.ts";

const SHOWN_FOR = 6000;
let timer: ReturnType<typeof setTimeout> | undefined;

export function toast(...children: Child[]): void {
  fill(area("toast"), element("p", {}, ...children));
  clearTimeout(timer);
  timer = setTimeout(() => fill(area("toast")), SHOWN_FOR);
}
