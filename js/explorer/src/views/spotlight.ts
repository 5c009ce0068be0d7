// Pointing at a service, a set or a prefix brings out what belongs to it in every picture.

type Marked = HTMLElement | SVGElement;

const setsOf = (marked: Marked) => marked.dataset.sets?.split(" ").filter(Boolean) ?? [];

export function watchSpotlight(pictures: HTMLElement): void {
  const light = (target: EventTarget | null) => {
    const button = target instanceof Element ? target.closest("button") : null;
    const subject = button?.closest<Marked>("[data-sets]");
    for (const marked of pictures.querySelectorAll<Marked>("[data-sets]")) {
      const belongs = button && subject ? belongsTo(subject, button.dataset.prefix, marked) : undefined;
      marked.classList.toggle("lit", belongs === true);
      marked.classList.toggle("unlit", belongs === false);
    }
  };
  for (const type of ["pointerover", "focusin"]) pictures.addEventListener(type, ({ target }) => light(target));
  for (const type of ["pointerleave", "focusout"]) pictures.addEventListener(type, () => light(null));
}

function belongsTo(subject: Marked, prefix: string | undefined, marked: Marked): boolean {
  if (prefix && marked.dataset.prefix) return prefix === marked.dataset.prefix;
  if (subject.dataset.service && marked.dataset.service) return subject.dataset.service === marked.dataset.service;
  return setsOf(marked).some((set) => setsOf(subject).includes(set));
}
