// The request under test: its two fields and its time.

import { ask } from "./core.ts";
import { area, element, fill, part } from "./dom.ts";
import { moment, relative } from "./format.ts";
import type { Outcome, Request, Sample } from "./model.ts";
import { EXPIRY_STEP, LAST_STEP, type TimeAxis } from "./time-axis.ts";
import { moveCursor } from "./views/lifetime.ts";
import { pinAddress } from "./views/map.ts";
import { outcomePill, type Select } from "./views/parts.ts";
import { drawVerdict } from "./views/verdict.ts";

/** Whose request it is. The document's is its first sample. An example's gives way to that once it claims nothing. */
export type Author = "document" | "example" | "user";

export class Tester {
  readonly #address = part("address", HTMLInputElement);
  readonly #userAgent = part("user-agent", HTMLInputElement);
  readonly #slider = part("time", HTMLInputElement);
  readonly #changed: () => void;
  #author: Author = "document";
  #samples: Sample[] = [];
  /** Until the user moves the slider, the time is now. */
  #step: number | undefined;
  #axis: TimeAxis | undefined;

  constructor(changed: () => void) {
    this.#changed = changed;
    for (const field of [this.#address, this.#userAgent]) {
      field.addEventListener("input", () => this.#choose(this.#fields));
    }
    this.#slider.max = String(LAST_STEP);
    area("slider").style.setProperty("--expiry", String(EXPIRY_STEP / LAST_STEP));
    this.#slider.addEventListener("input", () => {
      this.#step = this.#slider.valueAsNumber;
      changed();
    });
  }

  /** What the user chose. */
  get choice() {
    return { request: this.#author === "document" ? undefined : this.#fields, step: this.#step };
  }

  restore(request: Request | undefined, step: number | undefined, author: Author = "user"): void {
    this.#author = request ? author : "document";
    if (request) this.#show(request);
    this.#slider.value = String(step ?? 0);
    this.#step = step === undefined ? undefined : this.#slider.valueAsNumber;
  }

  /** Follows a new analysis. An invalid document has no axis and no samples. */
  follow(axis: TimeAxis | undefined, samples: Sample[]): void {
    this.#axis = axis;
    this.#slider.disabled = !axis;
    if (!axis) fill(area("moment"));
    this.#samples = samples;
    if (this.#author === "document" && samples[0]) this.#show(samples[0]);
    const button = ([outcome, alike]: [Outcome, Sample[]]) => {
      // Each press gives the next way to reach that outcome, at a time when the copy is in force.
      const click = () => {
        const shown = alike.findIndex(
          (sample) => sample.address === this.#address.value && sample.userAgent === this.#userAgent.value,
        );
        const next = alike[(shown + 1) % alike.length];
        if (this.#slider.valueAsNumber >= EXPIRY_STEP) this.#step = 0;
        if (next) this.#choose(next);
      };
      return element(
        "button",
        { type: "button", class: "plain", title: `Try a request that is ${outcome}`, click },
        outcomePill(outcome),
      );
    };
    const buttons = [...Map.groupBy(samples, ({ outcome }) => outcome)].map(button);
    fill(area("samples"), samples.length > 0 && element("span", {}, "Try"), ...buttons);
  }

  async run(select: Select): Promise<void> {
    const request = this.#fields;
    const reasoning = this.#axis ? await ask("test", request, this.#showTime(this.#axis)) : null;
    if (this.#author === "example" && reasoning?.outcome === "no-claim") {
      this.#author = "document";
      this.#show(this.#samples[0] ?? request);
      return this.run(select);
    }
    drawVerdict(reasoning, request.userAgent, select);
    pinAddress(reasoning?.claims.find(({ decides }) => decides)?.whereabouts ?? [], request.address);
  }

  /** Returns the time. */
  #showTime(axis: TimeAxis): number {
    const time = this.#step === undefined ? axis.now : axis.timeAt(this.#step);
    const text = `${relative(time - axis.now)} · ${moment(time)} UTC`;
    this.#slider.value = String(axis.stepAt(time));
    this.#slider.ariaValueText = text;
    fill(area("moment"), text);
    moveCursor(axis.stepAt(time));
    return time;
  }

  get #fields(): Request {
    return { address: this.#address.value, userAgent: this.#userAgent.value };
  }

  #show({ address, userAgent }: Request): void {
    // Setting a field moves its caret, even to the same text.
    if (this.#address.value !== address) this.#address.value = address;
    if (this.#userAgent.value !== userAgent) this.#userAgent.value = userAgent;
  }

  #choose(request: Request): void {
    this.#author = "user";
    this.#show(request);
    this.#changed();
  }
}
