// The state of the page and its undo history. Typing is in the same history, so Undo restores text and settings together.

import { firstExample, stateOf } from "./examples.ts";
import { type State, textsOf } from "./state.ts";

const MAX_STEPS = 200;
const MAX_BYTES = 64 * 1024 * 1024;

/** Changes of one group that follow each other within this many milliseconds are undone together. */
const PAUSE = 1000;

export interface Timeline {
  /** Oldest first. */
  states: readonly State[];
  position: number;
}

class Store {
  #past: State[] = [];
  #present: State = stateOf(firstExample);
  #future: State[] = [];
  #group: { name: string; ends: number } | undefined;
  readonly #listeners: ((state: State, before: State) => void)[] = [];

  get present(): State {
    return this.#present;
  }

  /** What Undo would bring back. */
  get previous(): State | undefined {
    return this.#past.at(-1);
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  get timeline(): Timeline {
    return { states: [...this.#past, this.#present, ...this.#future.toReversed()], position: this.#past.length };
  }

  listen(listener: (state: State, before: State) => void): void {
    this.#listeners.push(listener);
  }

  /** Makes a change that can be undone. It merges with the previous change if both are in the same group. */
  change(state: State, group?: string, pause = PAUSE): void {
    const now = performance.now();
    if (!this.#group || this.#group.name !== group || now > this.#group.ends) this.#past.push(this.#present);
    this.#group = group === undefined ? undefined : { name: group, ends: now + pause };
    this.#future = [];
    this.#dropOldest();
    this.amend(state);
  }

  /** Makes a change without adding a step to the undo history. */
  amend(state: State): void {
    const before = this.#present;
    this.#present = state;
    for (const listener of this.#listeners) listener(state, before);
  }

  undo(): void {
    this.#move(this.#past, this.#future);
  }

  redo(): void {
    this.#move(this.#future, this.#past);
  }

  /** Replaces the state and the whole history. */
  restore({ states, position }: Timeline): void {
    const present = states[position];
    if (!present) return;
    this.#past = states.slice(0, position);
    this.#future = states.slice(position + 1).reverse();
    this.amend(present);
  }

  #move(from: State[], to: State[]): void {
    const state = from.pop();
    if (!state) return;
    to.push(this.#present);
    this.#group = undefined;
    this.amend(state);
  }

  #dropOldest(): void {
    const texts = () => new Set(this.#past.flatMap(textsOf));
    const size = () =>
      texts()
        .values()
        .reduce((sum, text) => sum + text.length, 0);
    while (this.#past.length > MAX_STEPS || (this.#past.length > 1 && size() > MAX_BYTES)) this.#past.shift();
  }
}

export const store = new Store();
