import { area } from "./dom.ts";

const names = ["pictures", "comparison"] as const;
type Name = (typeof names)[number];

export const isShown = (name: Name) => !area(name).hidden;

export function showTab(shown: Name): void {
  for (const name of names) {
    area(name).hidden = name !== shown;
    area(`${name}-tab`).ariaSelected = String(name === shown);
    area(`${name}-tab`).tabIndex = name === shown ? 0 : -1;
  }
}

export function watchTabs(changed: () => void): void {
  for (const name of names) {
    const other = area(name === "pictures" ? "comparison-tab" : "pictures-tab");
    area(`${name}-tab`).addEventListener("click", () => {
      showTab(name);
      changed();
    });
    area(`${name}-tab`).addEventListener("keydown", ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      other.focus();
      other.click();
    });
  }
  for (const jump of document.querySelectorAll<HTMLElement>("[data-target]")) {
    jump.addEventListener("click", () => area(jump.dataset.target ?? "").scrollIntoView());
  }
}
