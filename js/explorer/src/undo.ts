// Undo and Redo: two buttons, the usual keys, and a message whenever the user's work is replaced.

import { byIdAs, element } from "./dom.ts";
import { holdsWork, type State } from "./state.ts";
import { store } from "./store.ts";
import { toast } from "./views/toast.ts";

const [undo, redo] = [byIdAs("undo", HTMLButtonElement), byIdAs("redo", HTMLButtonElement)];

/** Makes a change, and says what it replaced. Changes of one group are undone together, however far apart. */
export function replace(state: State, message: string, group?: string): void {
  store.change(state, group, Number.POSITIVE_INFINITY);
  const before = store.previous;
  if (!before || !holdsWork(before)) return;
  const click = () => {
    if (store.previous === before) store.undo();
    else store.change(before);
    toast();
  };
  toast(message, element("button", { type: "button", click }, "Bring it back"));
}

export function showUndo(): void {
  // A disabled button would drop the focus at the end of the history.
  undo.ariaDisabled = String(!store.previous);
  redo.ariaDisabled = String(!store.canRedo);
}

export function watchUndo(): void {
  undo.addEventListener("click", () => store.undo());
  redo.addEventListener("click", () => store.redo());
  const step = (event: Event, direction: "undo" | "redo") => {
    // These fields are not in the undo history, so they keep the browser's own undo.
    if (event.target instanceof Element && event.target.closest("dialog, #search")) return;
    event.preventDefault();
    store[direction]();
  };
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "z") step(event, event.shiftKey ? "redo" : "undo");
    if (key === "y" && event.ctrlKey) step(event, "redo");
  });
  // From a menu, a shake of the phone, or a keyboard that has no Z.
  addEventListener("beforeinput", (event) => {
    if (event.inputType === "historyUndo") step(event, "undo");
    if (event.inputType === "historyRedo") step(event, "redo");
  });
}
