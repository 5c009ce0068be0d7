// The boundary to the small build. Text goes in through one buffer, and a number comes back: a need, or a verdict.

import { maxBundleSize } from "../dist/wasm/constants.js";
import { instantiate, type Need } from "../dist/wasm/small/bindings.js";
import module from "../dist/wasm/small/sailcheck-small.wasm";
import { Lookup } from "./dns/lookup.ts";
import { Counters } from "./limits/counters.ts";
import type { Client, Message, Reader } from "./reader.ts";
import { textOf } from "./text.ts";
import { type View, viewOf, writeUtf8 } from "./utf8.ts";
import { type Explanation, NO_BUNDLE, NO_CLAIM, seal, type Verdict, withHeader } from "./verdict.ts";

// TypeScript checks these numbers against the enum of the bindings.
const MESSAGE: Need.Message = 0;
const CLIENT: Need.Client = 1;
const DNS: Need.Dns = 2;
const TARGET: Need.Target = 3;
const COUNT: Need.Count = 4;
const LOOKUP: Need.Lookup = 5;
const NOTHING: Need.Nothing = 7;

/** The most that one UTF-16 unit takes in UTF-8. */
const BYTES_PER_UNIT = 3;

/** Up to this length, a loop copies a text faster than a call into the runtime does. */
const SHORT_TEXT = 32;

const decoder = new TextDecoder();

/** Holds any real header. */
const FIRST_INPUT_SIZE = 4096;

/**
 * One byte past the core's limit is enough for it to refuse a bundle.
 *
 * @internal
 */
export const MAX_BUNDLE_BYTES_READ = maxBundleSize + 1;

/**
 * An instance, with one bundle at a time and one cache of DNS. The garbage collector takes its memory with this object.
 *
 * It works on one request at a time. A method that gives no verdict has stopped because that request needs DNS or a
 * count: call `withoutDns`, `withDns` or `withCount` next, or else `park`, with no `await` between.
 *
 * @internal
 */
export class Engine {
  readonly #wasm = instantiate(module).exports;
  readonly #begin = this.#wasm.begin;
  /** By step. A redirect's or a limit's verdict is among the templates, since each request gets its own copy. */
  #verdicts: (Verdict | undefined)[] = [];
  #templates: (Verdict | undefined)[] = [];
  #counters: Counters | undefined;
  #inputStart = 0;
  #inputSize = 0;
  #input: View = this.#reserve(FIRST_INPUT_SIZE);

  /** Replaces the bundle, by the core's rule of succession. If the new bundle is damaged, it throws and keeps the old. */
  load(bundle: Uint8Array, now: number): void {
    const bytes = bundle.subarray(0, MAX_BUNDLE_BYTES_READ);
    this.#reserve(bytes.length).set(bytes);
    const fault = this.#wasm.load(now);
    this.#input = this.#reserve(FIRST_INPUT_SIZE);
    if (fault) throw new Error(this.#output(fault));
    this.#verdicts = [];
    this.#templates = [];
  }

  begin<Request>(reader: Reader<Request>, request: Request): Verdict | undefined {
    const message = reader.message(request);
    const step = this.#begin(this.#write(reader.userAgent(request)), +!message, +!reader.hasResolver);
    const next = message && step === MESSAGE ? this.#supplyMessage(message, reader.now(request)) : step;
    return this.#goOn(next, reader, request);
  }

  /** Goes on as if the resolver had failed. */
  withoutDns<Request>(reader: Reader<Request>, request: Request): Verdict | undefined {
    return this.#goOn(this.#wasm.supply_no_hosts(), reader, request);
  }

  /** Goes on with what the cache holds. Otherwise gives the number of a lookup, which may be a new one. */
  withDns<Request>(reader: Reader<Request>, request: Request): Verdict | number | undefined {
    const step = this.#wasm.supply_hosts(reader.now(request));
    return step === LOOKUP ? this.#wasm.awaited_lookup() : this.#goOn(step, reader, request);
  }

  /** Whether the request has stopped for a count, and not for DNS. */
  needsCount(): boolean {
    return Boolean(this.#wasm.needs_count());
  }

  /** Goes on with a shared store's count, as its wait in milliseconds. Without one, this instance counts. */
  withCount<Request>(waitMs: number | undefined, reader: Reader<Request>, request: Request): Verdict | undefined {
    const step = waitMs === undefined ? this.#wasm.count_here(reader.now(request)) : this.#wasm.supply_count(waitMs);
    return this.#goOn(step, reader, request);
  }

  get counters(): Counters {
    this.#counters ??= new Counters({
      wasm: this.#wasm,
      write: (text) => this.#write(text),
      output: (length) => this.#output(length),
    });
    return this.#counters;
  }

  /** The longest that a request may wait for a lookup, in milliseconds. */
  waitMs(): number {
    return this.#wasm.wait_ms();
  }

  /** Puts the current request aside, so that others can run, and gives its number. */
  park(): number {
    return this.#wasm.park();
  }

  /** Continues a parked request. The request starts again if the bundle has changed. */
  resume<Request>(parked: number, reader: Reader<Request>, request: Request): Verdict | undefined {
    return this.#wasm.resume(parked) ? undefined : this.begin(reader, request);
  }

  /** The lookup with that number, for whoever carries it out. */
  lookup(number: number): Lookup {
    const write = (bytes: Uint8Array) => {
      this.#inputFor(Math.ceil(bytes.length / BYTES_PER_UNIT)).set(bytes);
      return bytes.length;
    };
    return new Lookup({ wasm: this.#wasm, write, output: (length) => this.#output(length) }, number);
  }

  /** Explains the last verdict. */
  explain(): Explanation {
    return JSON.parse(this.#output(this.#wasm.explain()));
  }

  #goOn<Request>(first: number, reader: Reader<Request>, request: Request): Verdict | undefined {
    for (let step = first; ; ) {
      if (step === NOTHING) return NO_CLAIM;
      if (step > NOTHING) return this.#verdicts[step] ?? this.#describe(step);
      if (step === CLIENT) step = this.#supplyClient(reader.client(request), reader.now(request));
      else if (step === TARGET) step = this.#supplyTarget(reader.host(request), reader.path(request));
      else if (step === COUNT && !reader.counts) step = this.#wasm.supply_count(0);
      else return step === DNS || step === COUNT ? undefined : NO_BUNDLE;
    }
  }

  #supplyMessage({ method, scheme, authority, target, headers }: Message, now: number): number {
    for (const part of [method, scheme, authority, target, ...headers]) this.#wasm.add_part(this.#write(part));
    return this.#wasm.supply_message(now);
  }

  #supplyClient({ address, peer, connectingIpv6 }: Client, now: number): number {
    const [first, second] = [textOf(address), textOf(connectingIpv6 ?? peer)];
    const input = this.#inputFor(first.length + second.length);
    const firstEnd = writeText(input, first, 0);
    const secondEnd = writeText(input, second, firstEnd);
    return connectingIpv6 === undefined
      ? this.#wasm.supply_client(firstEnd, secondEnd, now)
      : this.#wasm.supply_cloudflare_client(firstEnd, secondEnd, now);
  }

  #supplyTarget(host: unknown, target: unknown): number {
    const [first, second] = [textOf(host), textOf(target)];
    const input = this.#inputFor(first.length + second.length);
    const firstEnd = writeText(input, first, 0);
    return this.#wasm.supply_target(firstEnd, writeText(input, second, firstEnd));
  }

  #describe(step: number): Verdict {
    const verdict = this.#templates[step] ?? seal(JSON.parse(this.#output(this.#wasm.describe())));
    const length = verdict.action === "reject" ? this.#wasm.own_header() : 0;
    (length ? this.#templates : this.#verdicts)[step] = verdict;
    if (!length) return verdict;
    const header = this.#output(length);
    const colon = header.indexOf(":");
    return withHeader(verdict, header.slice(0, colon), header.slice(colon + 1));
  }

  #output(length: number): string {
    const start = this.#wasm.output();
    return decoder.decode(new Uint8Array(this.#wasm.memory.buffer, start, length));
  }

  /** Puts a text into the input buffer, and returns where it ends. */
  #write(value: unknown): number {
    const text = textOf(value);
    return writeText(this.#inputFor(text.length), text, 0);
  }

  /** The input buffer, with room for that much text. A view is empty once the memory has grown, so one test does. */
  #inputFor(units: number): View {
    const size = units * BYTES_PER_UNIT;
    if (size >= this.#input.length) {
      this.#input = size < this.#inputSize ? this.#view() : this.#reserve(Math.max(size + 1, 2 * this.#inputSize));
    }
    return this.#input;
  }

  #reserve(size: number): View {
    this.#inputStart = this.#wasm.reserve(size);
    this.#inputSize = size;
    return this.#view();
  }

  #view(): View {
    return viewOf(this.#wasm.memory.buffer, this.#inputStart, this.#inputSize);
  }
}

/** Writes a text as UTF-8, and returns where it ends. */
function writeText(input: View, text: string, start: number): number {
  if (text.length > SHORT_TEXT) return start + writeUtf8(input, text, start);
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 0x7f) return start + writeUtf8(input, text, start);
    input[start + at] = code;
  }
  return start + text.length;
}
