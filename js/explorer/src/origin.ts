// The origin that the document speaks for, and loading from it. This is the page's only outgoing request.

import { ask } from "./core.ts";
import { area, type Child, element, fill, part, prose } from "./dom.ts";
import type { Bytes } from "./editor.ts";
import { MAX_FILE_SIZE, readAtMost } from "./files.ts";

const TIME_LIMIT = 15_000;

export const originField = part("origin", HTMLInputElement);

export function watchOrigin(changed: () => void, loaded: (bytes: Bytes) => void): void {
  let attempt = new AbortController();
  originField.addEventListener("input", () => {
    attempt.abort();
    tell();
    changed();
  });
  originField.addEventListener("change", locate);
  area("origin-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    attempt.abort();
    attempt = new AbortController();
    const { signal } = attempt;
    const url = await locate();
    if (!url) return;
    tell(element("p", {}, `Asking ${url}…`));
    const answer = await fetchDocument(url, signal);
    if (signal.aborted) return;
    if (typeof answer === "string") return tell(...instead(url, answer));
    tell();
    loaded(answer);
  });
}

/** Shows something under the field, or takes it away. */
export function tell(...children: Child[]): void {
  fill(area("origin-notice"), children.length > 0 && element("div", { class: "notice" }, ...children));
}

async function locate(): Promise<string | undefined> {
  const location = await ask("locate", originField.value);
  if ("url" in location) return location.url;
  tell(element("p", {}, ...prose(`That is no origin; ${location.fault}.`)));
  return undefined;
}

/** The document, or why there is none. */
async function fetchDocument(url: string, cancelled: AbortSignal): Promise<Bytes | string> {
  const late = AbortSignal.timeout(TIME_LIMIT);
  try {
    const signal = AbortSignal.any([cancelled, late]);
    const response = await fetch(url, { credentials: "omit", cache: "no-store", signal });
    if (response.status !== 200 || !response.body) return `It answered with status ${response.status}, not 200.`;
    return (await readAtMost(response.body, MAX_FILE_SIZE)) ?? "Its answer is far too large for a document.";
  } catch {
    return late.aborted
      ? "It did not answer in time."
      : "The browser could not read it. Most origins do not let other sites' pages do so.";
  }
}

function instead(url: string, reason: string): Child[] {
  // A host name may hold characters that a shell would act on.
  const quoted = `'${url.replaceAll("'", "'\\''")}'`;
  return [
    element("p", {}, `${reason} Fetch the document yourself, then open or drop the file:`),
    element("code", { class: "command" }, `curl -fL --proto '=https' -o sail.toml ${quoted}`),
    element("button", { type: "button", click: () => tell() }, "Dismiss"),
  ];
}
