// One run: it moves bytes between KV, the publishers and the core, which decides.

import type { Bindings } from "../../dist/wasm/full/bindings.js";
import { uncached } from "../uncached.ts";
import { Store } from "./store.ts";

type Settings = InstanceType<Bindings["RefreshSettings"]>;
type Run = NonNullable<ReturnType<Settings["start"]>>;

/** Workers open six connections at once. A seventh fetch would spend its time limit waiting. */
const FETCHES_AT_ONCE = 6;

/**
 * Makes the function that performs a run. A run with nothing to do uses the settings that are read here. Any other run
 * gets its own module instance, whose memory is freed afterwards.
 *
 * @internal
 */
export function prepareRuns(readSettings: () => Settings): (store: Store) => Promise<void> {
  const settings = readSettings();
  const urls = settings.urls();
  Store.checkKeys(urls);
  return async (store) => {
    const { bytes: state, stamp } = await store.state();
    const check = settings.idleCheck(stamp, Date.now());
    if (check) {
      const [bundle, copies] = await Promise.all([store.bundle(), store.copies(urls)]);
      check.handleValue(state);
      check.handleValue(bundle.bytes);
      for (const { body, received } of copies) check.handleValue(body, received);
      if (check.isIdle()) return;
    }
    await refresh(readSettings().start(state, Date.now(), Math.random() * 2 ** 16), urls, store);
  };
}

async function refresh(run: Run | undefined, urls: string[], store: Store): Promise<void> {
  if (!run) return console.log("sailcheck: another run is fetching, so this one does nothing");

  // A failed read ends the run, because the bundle would lose that source. A failed write does not end the run.
  const failedWrites: unknown[] = [];
  const succeeds = (write: Promise<void>) =>
    write.then(
      () => true,
      (error) => {
        failedWrites.push(error);
        return false;
      },
    );
  const readCopies = async () => {
    const copies = await store.copies(urls);
    for (const [source, { body, received }] of copies.entries()) run.handleCopy(source, body, received, Date.now());
  };
  const fetchInTurn = async () => {
    for (let source = run.pollFetch(Date.now()); source !== undefined; source = run.pollFetch(Date.now())) {
      const headers = await download(run, source);
      if (!headers) continue;
      const received = Date.now();
      const body = run.handleEnd(source, headers.get("Content-Type"), received);
      if (!body) continue;
      if (await succeeds(store.putCopy(urls[source] as string, body, received))) run.handleStored(source, Date.now());
      else run.handleError(source, "KV did not take the copy", Date.now());
    }
  };

  try {
    await readCopies();
    const interim = run.plan(Date.now());
    if (interim !== undefined && (await succeeds(store.putState(interim)))) {
      await Promise.all(Array.from({ length: FETCHES_AT_ONCE }, fetchInTurn));
      await readCopies();
    }
    const present = await store.bundle();
    const next = run.publish(present.bytes, present.metadata, Date.now());
    if (next) await succeeds(store.putBundle(next.bundle, next.metadata));
    const state = run.finish(Date.now());
    if (state) await succeeds(store.putState(state.json, state.stamp));
  } finally {
    log(run);
  }
  if (failedWrites.length > 0) throw failedWrites[0];
}

/** Gives the core a source's responses, and gives the last one's headers if its whole body arrived. */
async function download(run: Run, source: number): Promise<Headers | undefined> {
  let request = run.request(source);
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), (request?.seconds ?? 0) * 1000);
  try {
    for (; request; request = run.request(source)) {
      const { status, headers, body } = await fetch(request.url, {
        headers: { Accept: request.accept, "Accept-Encoding": "gzip", "User-Agent": request.userAgent },
        redirect: "manual",
        // A copy from Cloudflare's cache would get a later time of receipt than it had.
        ...uncached(),
        signal: abort.signal,
      });
      if (run.handleHead(source, status, headers.get("Location"), headers.get("Retry-After"), Date.now())) {
        return body === null || (await readBody(run, source, body.getReader())) ? headers : undefined;
      }
      await body?.cancel().catch(() => {});
    }
  } catch (error) {
    run.handleError(source, abort.signal.aborted ? undefined : String(error), Date.now());
  } finally {
    clearTimeout(timer);
  }
  return undefined;
}

async function readBody(run: Run, source: number, reader: ReadableStreamDefaultReader<Uint8Array>): Promise<boolean> {
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    if (!run.handleChunk(source, chunk.value, Date.now())) {
      await reader.cancel();
      return false;
    }
  }
  return true;
}

function log(run: Run): void {
  const notes: { severity: "error" | "warning" | null; message: string }[] = JSON.parse(run.takeNotes());
  for (const { severity, message } of notes) {
    console[severity === "warning" ? "warn" : (severity ?? "log")](`sailcheck: ${message}`);
  }
}
