// Elements are built from nodes and never from markup, so untrusted text cannot become HTML.

export type Child = Node | string | false | null | undefined;

/** A function listens for the event of its name, a name with `--` is a custom property, and the rest are attributes. */
type Properties = Record<string, string | number | boolean | undefined | ((event: Event) => void)>;

export function element<K extends keyof HTMLElementTagNameMap>(tag: K, properties: Properties, ...children: Child[]) {
  return configure(document.createElement(tag), properties, children);
}

export function shape<K extends keyof SVGElementTagNameMap>(tag: K, properties: Properties, ...children: Child[]) {
  return configure(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

function configure<E extends HTMLElement | SVGElement>(target: E, properties: Properties, children: Child[]): E {
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === false) continue;
    if (typeof value === "function") target.addEventListener(name, value);
    else if (name.startsWith("--")) target.style.setProperty(name, String(value));
    else target.setAttribute(name, value === true ? "" : String(value));
  }
  fill(target, ...children);
  return target;
}

export function fill(target: Element, ...children: Child[]): void {
  target.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

const drawn = new WeakMap<Element, string>();

/** Fills the target unless it already shows these facts, because screen readers announce each change. Keeps the focus. */
export function redraw(target: Element, facts: unknown, draw: () => Child[]): void {
  const key = JSON.stringify(facts);
  if (drawn.get(target) === key) return;
  drawn.set(target, key);
  const controls = () => [...target.querySelectorAll<HTMLElement>("button, a, summary")];
  const focused = controls().findIndex((control) => control.matches(":focus"));
  fill(target, ...draw());
  if (focused >= 0) (controls()[focused] ?? controls()[0])?.focus({ preventScroll: true });
}

/** Setting a field moves its caret, even to the same text. */
export function setValue(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  if (field.value !== value) field.value = value;
}

/** The element of `index.html` with that id. */
export function byIdAs<E extends HTMLElement>(id: string, kind: new () => E): E {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

export const byId = (id: string) => byIdAs(id, HTMLElement);

/** Turns the parts of a message that are in backticks into <code> elements. */
export const withCode = (text: string): Child[] =>
  text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));
