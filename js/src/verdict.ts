// The verdict's types, and the header and the response that follow from a verdict.

import { noBundle, noClaim, verdictHeader as verdictHeaderName, verdictNamePattern } from "../dist/wasm/constants.js";

export type Outcome = "confirmed" | "refuted" | "indeterminate" | "unconfirmed" | "no-claim";

/** Why a claim is refuted (the first four), indeterminate, or unconfirmed (the last). A later release may add to these. */
export type Reason =
  | "exhaustive"
  | "exclusive"
  | "assumed-exhaustive"
  | "failed-verification"
  | "no-bundle"
  | "no-document"
  | "expired"
  | "unknown-service"
  | "no-address"
  | "no-dns"
  | "name-only";

/** The verdict on a request. It is frozen, and requests with the same verdict may share it. */
export interface Verdict {
  readonly outcome: Outcome;
  /** The origin of the service's publisher. Base your own policy on `origin` and `service` together. */
  readonly origin: string | null;
  /** The claimed service, as the configuration spells it. */
  readonly service: string | null;
  readonly category: string | null;
  readonly reasons: readonly Reason[];
  /** `true` if `User-Agent` only compares itself to the service, as in `like ExampleBot`. */
  readonly mention: boolean;
  /** What the site's policy says to do. */
  readonly action: "allow" | "reject";
  /** What confirmed the claim. */
  readonly evidence: "address" | "dns" | "signature" | null;
  /** The name of the rule that matched. To give a crawler a privilege, check for the name of your `grant` rule. */
  readonly rule: string | null;
  /** `null` where the request has no signature, or none was checked. */
  readonly signature: "verified" | "invalid" | "unverified" | null;
  /** The origin of a verified signer. It can differ from `origin`. */
  readonly signer: string | null;
  /** The HTTP status of a rejection. A redirect and a 429 are rejections too. */
  readonly status: number | null;
  /** The first matching rule that has `mode = "observe"` of its own. */
  readonly observed: string | null;
}

/** One claim, judged alone. */
export interface Claim {
  /** `null` for a script or an unknown crawler. */
  readonly origin: string | null;
  readonly service: string;
  readonly outcome: Outcome;
  readonly reasons: readonly Reason[];
  readonly mention: boolean;
  /** The published prefix that governs the address, in CIDR notation. */
  readonly governingPrefix: string | null;
  /** When the document or list behind this result expires, in RFC 3339 form. */
  readonly expires: string | null;
}

/** A verdict with every claim behind it, in the order of the header. */
export interface Explanation extends Verdict {
  readonly claims: readonly Claim[];
}

/** The header that carries a verdict to the application. Never pass on a client's own copy of it. */
export const VERDICT_HEADER: string = verdictHeaderName;

const VERDICT_NAME = new RegExp(verdictNamePattern, "i");

/**
 * Whether a backend could mistake a header of this name for `Sailcheck-Verdict`, as PHP does with `Sailcheck.Verdict`.
 * Remove all such headers from incoming requests.
 */
export function isVerdictName(name: string): boolean {
  return VERDICT_NAME.test(name);
}

/**
 * How to change the response to a granted request, so that no shared cache keeps it.
 *
 * @internal
 */
export interface Privacy {
  kind: "private";
  set: [name: string, value: string][];
  remove: string[];
}

/** A verdict as the core describes it, with its header and its response. */
interface Description {
  verdict: Verdict;
  header: string;
  /** `null` for a plain pass. */
  response: null | Privacy | { kind: "reject"; status: number; headers: [string, string][]; body: string };
}

const descriptions = new WeakMap<Verdict, Description>();

/**
 * Freezes a verdict and keeps what follows from it.
 *
 * @internal
 */
export function seal(description: Description): Verdict {
  const { verdict } = description;
  Object.freeze(verdict.reasons);
  descriptions.set(verdict, description);
  return Object.freeze(verdict);
}

/** @internal */
export const NO_BUNDLE = seal(noBundle as Description);

/** @internal */
export const NO_CLAIM = seal(noClaim as Description);

function descriptionOf(verdict: Verdict): Description {
  const found = descriptions.get(verdict);
  if (!found) throw new TypeError("sailcheck: pass the verdict object that `verify` returned, not a copy");
  return found;
}

/**
 * A copy of a rejection's verdict for one request, whose response has one more header.
 *
 * @internal
 */
export function withHeader(template: Verdict, name: string, value: string): Verdict {
  const { header, response } = descriptionOf(template);
  if (response?.kind !== "reject") return template;
  return seal({
    verdict: { ...template },
    header,
    response: { ...response, headers: [...response.headers, [name, value]] },
  });
}

/** The value of `Sailcheck-Verdict` for a verdict from `verify`. */
export function verdictHeader(verdict: Verdict): string {
  return descriptionOf(verdict).header;
}

/** The response to a rejected request, for any server. You can pass it as a `ResponseInit`. */
export interface Rejection {
  status: number;
  headers: Record<string, string>;
  /** The rule's `message`, or else one line of plain text that gives the reason. */
  body: string;
}

/** The response for a verdict from `verify` whose `action` is `reject`. Returns `null` for any other verdict. */
export function rejection(verdict: Verdict): Rejection | null {
  const response = verdict.action === "reject" ? descriptionOf(verdict).response : undefined;
  if (response?.kind !== "reject") return null;
  return { status: response.status, headers: Object.fromEntries(response.headers), body: response.body };
}

/** @internal */
export function privacyOf(verdict: Verdict): Privacy | undefined {
  const { response } = descriptionOf(verdict);
  return response?.kind === "private" ? response : undefined;
}
