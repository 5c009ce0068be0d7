/**
 * Makes a double click on a button act once. The second click is dropped wherever it lands, because the first click
 * may have opened or closed a dialog. A button that people press quickly on purpose has `data-repeatable`.
 */
export function ignoreDoubleClicks(): void {
  let isOnButton = false;
  const filter = (event: MouseEvent) => {
    if (event.detail === 1 && event.type === "mousedown") {
      isOnButton = event.target instanceof Element && event.target.closest("button:not([data-repeatable])") !== null;
    } else if (event.detail > 1 && isOnButton) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ["mousedown", "click"] as const) addEventListener(type, filter, { capture: true });
}
