// Updates the page as time passes in an open tab.

import { MINUTE } from "./format.ts";

export const nextMinute = (time: number) => (Math.floor(time / MINUTE) + 1) * MINUTE;

let since = Date.now();
let due = nextMinute(since);

/** Asks for a tick at a time when an answer will change. */
export function tickAt(time: number): void {
  due = Math.min(due, time);
}

/** Ticks each minute, and when asked to. It polls the clock, because timers pause while a computer sleeps. */
export function watchClock(tick: () => void): void {
  const poll = () => {
    const now = Date.now();
    if (since <= now && now < due) return;
    [since, due] = [now, nextMinute(now)];
    tick();
  };
  setInterval(poll, 1000);
  document.addEventListener("visibilitychange", poll);
}
