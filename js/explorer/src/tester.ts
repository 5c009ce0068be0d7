// The request that is tested: its IP address, its User-Agent and its time.

import type { Outcome, Reasoning, Sample } from "#answers";
import { ask } from "./core.ts";
import { byId, byIdAs, element, fill, redraw, setValue } from "./dom.ts";
import { moment, relative } from "./format.ts";
import { choose, type Request, type State, trySample } from "./state.ts";
import { store } from "./store.ts";
import { EXPIRY_STEP, LAST_STEP, type TimeAxis } from "./time-axis.ts";
import { replace } from "./undo.ts";
import { moveCursor } from "./views/lifetime.ts";
import { outcomePill, type Select } from "./views/parts.ts";
import { drawVerdict } from "./views/verdict.ts";

const NOT_AN_ADDRESS = "This is not an IP address, like 192.0.2.1.";
const NOT_NOW = "This verdict is for the time on the slider, not for now.";

const NO_REQUEST: Request = { address: "", userAgent: "" };

const hasUsersRequest = ({ request, automatic }: State) => request !== undefined && !automatic.includes("request");

export class Tester {
  readonly #address = byIdAs("address", HTMLInputElement);
  readonly #userAgent = byIdAs("user-agent", HTMLInputElement);
  readonly #slider = byIdAs("time", HTMLInputElement);
  #samples: Sample[] = [];
  #axis: TimeAxis | null = null;
  readonly #onTested: (reasoning: Reasoning | null) => void;

  constructor(onTested: (reasoning: Reasoning | null) => void) {
    this.#onTested = onTested;
    for (const field of [this.#address, this.#userAgent]) {
      field.addEventListener("input", () => store.change(choose(store.present, { request: this.#fields }), field.id));
    }
    this.#slider.max = String(LAST_STEP);
    byId("slider").style.setProperty("--expiry", String(EXPIRY_STEP / LAST_STEP));
    this.#slider.addEventListener("input", () => this.#moveTo(this.#slider.valueAsNumber));
    byId("now").addEventListener("click", () => {
      this.#moveTo(undefined);
      this.#slider.focus();
    });
  }

  show(state: State): void {
    if (state.request && hasUsersRequest(state)) this.#showRequest(state.request);
    byId("now").hidden = state.timeStep === undefined;
  }

  /** Follows a new analysis. An invalid document has no axis and no samples. */
  follow(axis: TimeAxis | null, samples: Sample[]): void {
    this.#axis = axis;
    this.#samples = samples;
    this.#slider.disabled = !axis;
    if (!axis) fill(byId("moment"));
    const button = ([outcome, alike]: [Outcome, Sample[]]) =>
      element(
        "button",
        {
          type: "button",
          class: "plain",
          "data-repeatable": true,
          title: `Try a request that is ${outcome}`,
          click: () => this.#try(alike),
        },
        outcomePill(outcome),
      );
    // No request reaches a sample's outcome once the document has expired.
    byId("samples").hidden = Boolean(axis?.hasExpired);
    redraw(byId("samples"), samples, () => [
      samples.length > 0 && element("span", {}, "Try"),
      ...Map.groupBy(samples, ({ outcome }) => outcome)
        .entries()
        .map(button),
    ]);
  }

  async run(select: Select): Promise<void> {
    const state = store.present;
    const time = this.#axis && this.#showTime(this.#axis, state.timeStep);
    const test = (request: Request) => (time === null ? null : ask("test", request, time));
    const [sample = NO_REQUEST] = this.#samples;
    let request = state.request ?? sample;
    let reasoning = await test(request);
    // If an edit removed the service that an example's request names, test a sample instead.
    if (!hasUsersRequest(state) && reasoning?.outcome === "no-claim" && request !== sample) {
      request = sample;
      reasoning = await test(request);
    }
    if (state !== store.present) return;
    this.#showRequest(request);
    const isMistyped = reasoning?.address === null && request.address.trim() !== "";
    this.#address.ariaInvalid = String(isMistyped);
    redraw(byId("address-error"), isMistyped, () => [isMistyped && NOT_AN_ADDRESS]);
    const expiryNote = this.#axis?.hasExpired ? " The document has already expired." : "";
    drawVerdict(reasoning, request.userAgent, state.timeStep === undefined ? "" : NOT_NOW + expiryNote, select);
    this.#onTested(reasoning);
  }

  /** Each click tests the next sample that has this outcome. */
  #try(alike: Sample[]): void {
    const { address, userAgent } = this.#fields;
    const shown = alike.findIndex((sample) => sample.address === address && sample.userAgent === userAgent);
    const next = alike[(shown + 1) % alike.length];
    if (!next) return;
    const state = trySample(store.present, { address: next.address, userAgent: next.userAgent });
    if (hasUsersRequest(store.present)) replace(state, "The sample replaced your request.");
    else store.change(state, "sample");
  }

  #moveTo(step: number | undefined): void {
    // At the position for now, the slider must keep following the clock.
    const isNow = step === undefined || this.#axis?.timeAt(step) === this.#axis?.now;
    store.change({ ...store.present, timeStep: isNow ? undefined : step }, "time");
  }

  /** Returns the time. */
  #showTime(axis: TimeAxis, step: number | undefined): number {
    const time = step === undefined ? axis.now : axis.timeAt(step);
    const text = `${relative(time - axis.now)} · ${moment(time)} UTC`;
    this.#slider.value = String(axis.stepAt(time));
    this.#slider.ariaValueText = text;
    fill(byId("moment"), text);
    moveCursor(axis.stepAt(time));
    return time;
  }

  get #fields(): Request {
    return { address: this.#address.value, userAgent: this.#userAgent.value };
  }

  #showRequest({ address, userAgent }: Request): void {
    setValue(this.#address, address);
    setValue(this.#userAgent, userAgent);
  }
}
