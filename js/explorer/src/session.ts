// Stores the undo history in the tab's session storage. That storage is synchronous, so it works as the page unloads.

import { overlap } from "./overlap.ts";
import { type Bytes, NO_TEXT } from "./state.ts";
import type { Timeline } from "./store.ts";

/** Change the number when `State` changes. A tab with an older session then starts from its link. */
const KEY = "sailcheck-explorer-2";

/** A text, as the lengths of the start and the end that it shares with the previous text, and the rest in Base64. */
type Delta = [head: number, tail: number, middle: string];

interface Stored {
  /** The fragment in the address bar when the session was saved. */
  fragment: string;
  position: number;
  /** The states as JSON, with `{ textIndex }` for each text. */
  states: string;
  texts: Delta[];
}

/** Returns whether at least the present state was saved. If space is short, the most distant steps are left out. */
export function saveSession({ states, position }: Timeline, fragment: string): boolean {
  for (let reach = states.length; ; reach >>= 1) {
    const start = Math.max(position - reach, 0);
    const timeline = { states: states.slice(start, position + reach + 1), position: position - start };
    try {
      // If nothing fits, a reload must not restore an older session.
      sessionStorage.removeItem(KEY);
      sessionStorage.setItem(KEY, JSON.stringify(pack(timeline, fragment)));
      return true;
    } catch {
      if (reach === 0) return false;
    }
  }
}

/** Returns `undefined` if there is no session, or if the browser denies storage. */
export function loadSession(): (Timeline & { fragment: string }) | undefined {
  try {
    const { fragment, position, states, texts }: Stored = JSON.parse(sessionStorage.getItem(KEY) ?? "");
    const whole: Bytes[] = [];
    for (const delta of texts) whole.push(applyDelta(delta, baseAmong(whole)));
    return { fragment, position, states: JSON.parse(states, (_, value) => whole[value?.textIndex] ?? value) };
  } catch {
    return undefined;
  }
}

function pack({ states, position }: Timeline, fragment: string): Stored {
  const texts: Bytes[] = [];
  const json = JSON.stringify(states, (_, value) => {
    if (!(value instanceof Uint8Array)) return value;
    const index = texts.indexOf(value as Bytes);
    return { textIndex: index >= 0 ? index : texts.push(value as Bytes) - 1 };
  });
  const deltas = texts.map((text, index) => deltaOf(text, baseAmong(texts.slice(0, index))));
  return { fragment, position, states: json, texts: deltas };
}

const baseAmong = (earlier: Bytes[]) => earlier.findLast((text) => text.length > 0) ?? NO_TEXT;

/** Most of a history is the same at each save. Bases are held weakly, or each text would keep all earlier ones alive. */
const cache = new WeakMap<Bytes, WeakMap<Bytes, Delta>>();

function deltaOf(text: Bytes, base: Bytes): Delta {
  let delta = cache.get(text)?.get(base);
  if (!delta) {
    const [head, tail] = overlap(base, text);
    delta = [head, tail, text.subarray(head, text.length - tail).toBase64()];
    cache.set(text, new WeakMap([[base, delta]]));
  }
  return delta;
}

function applyDelta([head, tail, packed]: Delta, base: Bytes): Bytes {
  const middle = Uint8Array.fromBase64(packed);
  const text = new Uint8Array(head + middle.length + tail);
  text.set(base.subarray(0, head));
  text.set(middle, head);
  text.set(base.subarray(base.length - tail), head + middle.length);
  return text;
}
