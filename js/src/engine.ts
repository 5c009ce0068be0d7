// The boundary to the small build. For a request, text goes in through one buffer and a number comes back.

import { type Bindings, instantiate } from "../dist/wasm/small/bindings.js";
import module from "../dist/wasm/small/sailcheck-small.wasm";
import { type View, viewOf, writeUtf8 } from "./utf8.ts";
import { type Explanation, seal, type Verdict } from "./verdict.ts";

/** The most that one UTF-16 unit takes in UTF-8. */
const BYTES_PER_UNIT = 3;

/** Holds any real header. */
const FIRST_INPUT_SIZE = 4096;

/**
 * One byte past the core's limit is enough for it to refuse a bundle.
 *
 * @internal
 */
export const MAX_BUNDLE_BYTES_READ = (8 << 20) + 1;

/**
 * One bundle in an instance of its own, whose memory the garbage collector takes with this object.
 *
 * A verdict takes two steps, so that a request without a claim never pays for its address or the time: `scan`, and
 * then, with no `await` between them, `judge`.
 *
 * @internal
 */
export class Engine {
  readonly #wasm: Bindings = instantiate(module);
  readonly #scan = this.#wasm.scan;
  readonly #judge = this.#wasm.judge;
  readonly #verdicts = new Map<number, Verdict>();
  #inputStart = 0;
  #inputSize = 0;
  #input: View;

  /** Throws if the bundle is damaged. */
  constructor(bundle: Uint8Array) {
    const bytes = bundle.subarray(0, MAX_BUNDLE_BYTES_READ);
    this.#reserve(bytes.length).set(bytes);
    const fault = this.#wasm.load();
    if (fault) throw new Error(this.#answer(fault));
    this.#input = this.#reserve(FIRST_INPUT_SIZE);
  }

  /** Whether the header claims a pinned service. */
  scan(userAgent: string): boolean {
    return this.#scan(writeUtf8(this.#inputFor(userAgent.length), userAgent, 0)) !== 0;
  }

  /**
   * The verdict on the claims just found. A path matters only where the verdict without one is to reject.
   * On Cloudflare, `address` is `CF-Connecting-IP`, and `connectingIpv6` is given even if it is empty.
   */
  judge(address: string, path: string, now: number, connectingIpv6?: string): Verdict {
    const ipv6 = connectingIpv6 ?? "";
    const input = this.#inputFor(address.length + ipv6.length + path.length);
    const addressEnd = writeUtf8(input, address, 0);
    const ipv6End = append(input, ipv6, addressEnd);
    const onCloudflare = connectingIpv6 === undefined ? 0 : 1;
    const code = this.#judge(onCloudflare, addressEnd, ipv6End, append(input, path, ipv6End), now);
    return this.#verdicts.get(code) ?? this.#describe(code);
  }

  explain(address: string, userAgent: string, path: string, now: number): Explanation {
    const input = this.#inputFor(address.length + path.length + userAgent.length);
    const addressEnd = writeUtf8(input, address, 0);
    const pathEnd = append(input, path, addressEnd);
    return JSON.parse(this.#answer(this.#wasm.explain(addressEnd, pathEnd, append(input, userAgent, pathEnd), now)));
  }

  #answer(length: number): string {
    return new TextDecoder().decode(new Uint8Array(this.#wasm.memory.buffer, this.#wasm.output(), length));
  }

  #describe(code: number): Verdict {
    const lines = this.#answer(this.#wasm.describe(code)).split("\n");
    const [json, header, rejection] = lines as [string, string, string];
    const verdict = seal(JSON.parse(json), header, `${rejection}\n`);
    this.#verdicts.set(code, verdict);
    return verdict;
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

/** Writes text at an offset and returns where it ends. */
function append(input: View, text: string, at: number): number {
  return text === "" ? at : at + writeUtf8(input, text, at);
}
