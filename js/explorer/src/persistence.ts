// Keeps the work across a reload, and keeps the address bar a link to it.

import { element } from "./dom.ts";
import { fromFragment, toFragment } from "./link.ts";
import { loadSession, saveSession } from "./session.ts";
import type { State } from "./state.ts";
import { store } from "./store.ts";
import { replace } from "./undo.ts";
import { showNotice } from "./views/notice.ts";
import { toast } from "./views/toast.ts";

/** How long after the last change the address bar is updated. Browsers limit how often it may change. */
const LINK_DELAY = 400;

const LINK_OPENED = "The link replaced your work.";

/** The state that a reload would give without the session. */
let linked: State | undefined;

/** Sets the first state: the tab's last state, or a link's. Otherwise the first example stays. */
export async function restore(): Promise<void> {
  const session = loadSession();
  if (session) store.restore(session);
  // A reload uses the URL from the moment when it began. The page may have saved a newer link while the reload waited.
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const isOwnLink = session && (navigation?.type === "reload" || location.hash === session.fragment);
  const state = isOwnLink ? undefined : await readLink();
  if (state && session) replace(state, LINK_OPENED);
  else if (state) store.amend(state);
  if (state || !session) linked = store.present;

  let timer: ReturnType<typeof setTimeout> | undefined;
  const writeLinkSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(writeLink, LINK_DELAY);
  };
  if (isOwnLink) writeLinkSoon();
  store.listen(writeLinkSoon);
  addEventListener("hashchange", async () => {
    const state = await readLink();
    if (state) replace(state, LINK_OPENED);
  });
  addEventListener("beforeunload", (event) => save() || event.preventDefault());
  // The user can type on while a reload waits for the server.
  addEventListener("pagehide", save);
  // A phone gives no warning before it discards a hidden page.
  document.addEventListener("visibilitychange", save);
}

/** Returns whether a reload would lose nothing. */
function save(): boolean {
  const { timeline, present } = store;
  // A link does not hold the converter's list.
  const isLinked = present === linked && present.converter.list.length === 0;
  return saveSession(timeline, location.hash) || isLinked;
}

async function readLink(): Promise<State | undefined> {
  return fromFragment(location.hash).catch(({ message }: Error) => {
    showNotice(element("p", {}, `The link was not opened: ${message}.`));
    return undefined;
  });
}

/** Returns whether the state fits into a link. */
async function writeLink(): Promise<boolean> {
  const state = store.present;
  const fragment = await toFragment(state);
  if (state !== store.present) return writeLink();
  history.replaceState(null, "", fragment ?? "#");
  linked = fragment === undefined ? undefined : state;
  if (!save()) toast("This is too large to survive a reload. Download it to keep it.");
  return fragment !== undefined;
}

export async function copyLink(): Promise<void> {
  if (!(await writeLink())) return toast("The text is too large for a link. Download it instead.");
  try {
    await navigator.clipboard.writeText(location.href);
    toast("Link copied. It holds the document, its old version and the request.");
  } catch {
    toast("The browser did not allow copying. Copy the link from its address bar.");
  }
}
