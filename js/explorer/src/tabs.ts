import { byId } from "./dom.ts";
import { choose, type State } from "./state.ts";
import { store } from "./store.ts";

const names = ["diagrams", "comparison"] as const;

export function showTab(shown: State["tab"]): void {
  for (const name of names) {
    byId(name).hidden = name !== shown;
    byId(`${name}-tab`).ariaSelected = String(name === shown);
    byId(`${name}-tab`).tabIndex = name === shown ? 0 : -1;
  }
}

export function watchTabs(): void {
  for (const name of names) {
    const other = byId(name === "diagrams" ? "comparison-tab" : "diagrams-tab");
    byId(`${name}-tab`).addEventListener("click", () => store.amend(choose(store.present, { tab: name })));
    byId(`${name}-tab`).addEventListener("keydown", ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      other.focus();
      other.click();
    });
  }
  for (const jump of document.querySelectorAll<HTMLElement>("[data-target]")) {
    jump.addEventListener("click", () => byId(jump.dataset.target ?? "").scrollIntoView());
  }
}
