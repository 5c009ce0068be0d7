import { byId, type Child, element, fill } from "../dom.ts";

/** Shows a notice above the editor. Without children, it removes the notice. */
export function showNotice(...children: Child[]): void {
  fill(byId("notice"), children.length > 0 && element("div", { class: "notice" }, ...children));
}

/** A row of buttons for a notice. The last one dismisses it. */
export function noticeButtons(actions: Record<string, () => void> = {}): Child {
  const button = ([name, click]: [string, () => void]) => element("button", { type: "button", click }, name);
  return element(
    "div",
    { class: "actions" },
    ...Object.entries({ ...actions, Dismiss: () => showNotice() }).map(button),
  );
}
