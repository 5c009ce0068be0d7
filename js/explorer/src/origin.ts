// The Origin field, and loading a document from an origin. This is the page's only outgoing request.

import type { TextKind } from "#answers";
import { openConverter } from "./converter.ts";
import { ask } from "./core.ts";
import { byId, byIdAs, type Child, element, setValue, withCode } from "./dom.ts";
import { MAX_FILE_SIZE, readAtMost } from "./files.ts";
import { type Bytes, choose, loadDocument, type State } from "./state.ts";
import { store } from "./store.ts";
import { replace } from "./undo.ts";
import { noticeButtons, showNotice } from "./views/notice.ts";

const TIMEOUT = 15_000;

const field = byIdAs("origin", HTMLInputElement);

const NO_DOCUMENT: Record<Exclude<TextKind, "document">, string> = {
  empty: "The origin's response is empty, so it publishes no document.",
  page: "The origin responded with a web page, so it publishes no document.",
  list: "The origin responded with an address list, not a SAIL document.",
  other: "The origin's response does not look like a SAIL document.",
};

/** Set while a request is under way. */
let loading: AbortController | undefined;

/** The file that the `curl` command saves. It is never `sail.toml`, which is the user's draft from Download. */
export function publishedFileName(origin: string): string {
  const words =
    origin
      .toLowerCase()
      .replace(/^\s*https:/, "")
      .match(/[a-z\d.-]+/g) ?? [];
  return `published-${words.join("-")}.toml`;
}

export function showOrigin(state: State, before?: State): void {
  setValue(field, state.origin);
  if (!before || (state.origin === before.origin && state.documentId === before.documentId)) return;
  loading?.abort();
  loading = undefined;
  showNotice();
}

export function watchOrigin(): void {
  field.addEventListener("input", () => store.change(choose(store.present, { origin: field.value }), "origin"));
  field.addEventListener("change", () => field.value && locate(field.value));
  byId("origin-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    if (loading) return;
    const attempt = new AbortController();
    loading = attempt;
    await load(store.present, attempt.signal).finally(() => {
      if (loading === attempt) loading = undefined;
    });
  });
}

async function load({ origin, document }: State, cancelled: AbortSignal): Promise<void> {
  const url = await locate(origin);
  if (!url || cancelled.aborted) return;
  showNotice(element("p", {}, `Loading ${url}…`));
  const response = await fetchDocument(url, publishedFileName(origin), cancelled);
  if (Array.isArray(response)) return cancelled.aborted ? undefined : showNotice(...response, noticeButtons());
  const kind = await ask("recognise", response);
  if (cancelled.aborted) return;

  const open = () =>
    replace(loadDocument(store.present, response, origin), `The document of ${origin} replaced yours.`);
  if (kind !== "document") {
    const buttons =
      kind === "list"
        ? noticeButtons({ "Convert it": () => openConverter(response, origin) })
        : noticeButtons(kind === "empty" ? {} : { "Show it anyway": open });
    showNotice(element("p", {}, NO_DOCUMENT[kind]), buttons);
  } else if (store.present.document !== document) {
    showNotice(
      element("p", {}, `${url} has loaded, but you edited the text in the meantime.`),
      noticeButtons({ "Replace my text": open }),
    );
  } else {
    open();
  }
}

/** Returns the URL of the origin's document, or shows what is wrong with the origin. */
async function locate(origin: string): Promise<string | undefined> {
  const location = await ask("locate", origin);
  if ("url" in location) return location.url;
  if (origin === store.present.origin) {
    showNotice(element("p", {}, ...withCode(`That is not a valid origin: ${location.fault}.`)));
  }
  return undefined;
}

/** Returns the body, or the explanation of a failure. */
async function fetchDocument(url: string, fileName: string, cancelled: AbortSignal): Promise<Bytes | Child[]> {
  const timeout = AbortSignal.timeout(TIMEOUT);
  const explain = (reason: string) => [element("p", {}, reason)];
  try {
    const signal = AbortSignal.any([cancelled, timeout]);
    const { status, body } = await fetch(url, { credentials: "omit", cache: "no-store", signal });
    if (status === 404 || status === 410) return explain(`There is no document at ${url}: the status is ${status}.`);
    if (status !== 200 || !body) return explain(`The origin responded with status ${status}. Sites accept only 200.`);
    return (await readAtMost(body, MAX_FILE_SIZE)) ?? explain("The response is far too large for a document.");
  } catch {
    // A browser gives a page the same error for all of these.
    const unknown =
      "The browser could not read the document, and does not say why. There may be no document (404), the host " +
      "may be unreachable, or it may not allow requests from other sites (CORS).";
    // A host name may hold characters that a shell would act on.
    const quoted = `'${url.replaceAll("'", "'\\''")}'`;
    return [
      ...explain(timeout.aborted ? "The origin did not respond in time." : unknown),
      ...explain("Run this command. It shows the cause, or saves a file that you can open here:"),
      element("code", { class: "command" }, `curl -fL --proto '=https' -o ${fileName} ${quoted}`),
    ];
  }
}
