// Pointing at a service, a set or a prefix highlights what belongs to it in every diagram.

type Marked = HTMLElement | SVGElement;

const setsOf = (marked: Marked) => marked.dataset.sets?.split(" ").filter(Boolean) ?? [];

export function watchHighlight(diagrams: HTMLElement): void {
  const highlight = (target: EventTarget | null) => {
    const button = target instanceof Element ? target.closest("button") : null;
    const subject = button?.closest<Marked>("[data-sets]");
    for (const marked of diagrams.querySelectorAll<Marked>("[data-sets]")) {
      const belongs = button && subject ? belongsTo(subject, button.dataset.prefix, marked) : undefined;
      marked.classList.toggle("lit", belongs === true);
      marked.classList.toggle("unlit", belongs === false);
    }
  };
  for (const type of ["pointerover", "focusin"]) diagrams.addEventListener(type, ({ target }) => highlight(target));
  for (const type of ["pointerleave", "focusout"]) diagrams.addEventListener(type, () => highlight(null));
}

function belongsTo(subject: Marked, prefix: string | undefined, marked: Marked): boolean {
  if (prefix && marked.dataset.prefix) return prefix === marked.dataset.prefix;
  if (subject.dataset.service && marked.dataset.service) return subject.dataset.service === marked.dataset.service;
  return setsOf(marked).some((set) => setsOf(subject).includes(set));
}
