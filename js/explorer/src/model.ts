// What the core answers, as `core/src/outline` and `publisher::diff` write it. Times are in milliseconds.

export type Outcome = "confirmed" | "refuted" | "indeterminate" | "unconfirmed" | "no-claim";

/** Positions in an editor. */
export interface Place {
  from: number;
  to: number;
}

export interface Diagnostic {
  code: string;
  severity: "error" | "warning";
  message: string;
  section: string | null;
  line: number;
  column: number;
  place: Place;
}

export interface Analysis {
  diagnostics: Diagnostic[];
  /** `null` for an invalid document. */
  outline: { totals: Totals; lifetime: Lifetime; samples: Sample[] } | null;
}

export interface Totals {
  services: number;
  sets: number;
  prefixes: number;
  exampleOnly: boolean;
}

export interface Senders {
  services: ServiceRow[];
  sets: SetRow[];
  moreServices: number;
  moreSets: number;
}

export interface ServiceRow {
  id: number;
  name: string;
  exhaustive: boolean;
  sets: number[];
  hasPrefixes: boolean;
  place: Place;
}

export interface SetRow {
  id: number;
  name: string | null;
  exclusive: boolean;
  role: "used" | "held" | "ignored";
  prefixes: number;
  place: Place | null;
}

export interface Region {
  family: string;
  extent: string;
  first: string;
  last: string;
  prefixes: number;
  blocks: Block[];
}

export interface Block {
  prefix: string;
  start: number;
  size: number;
  inside: number;
  blocks: Block[];
  sets: number[];
  services: Names;
  exclusive: boolean;
  /** `null` for a group of neighbours. */
  listed: { carvedFrom: Names; place: Place | null } | null;
}

export interface Names {
  shown: string[];
  total: number;
}

export interface Lifetime {
  modified: number;
  modifiedPlace: Place;
  received: number;
  effectiveExpiry: number;
  terms: Term[];
}

export interface Term {
  key: string | null;
  ends: number;
  decides: boolean;
  place: Place | null;
}

export interface Request {
  address: string;
  userAgent: string;
}

export interface Sample extends Request {
  outcome: Outcome;
  reasons: string[];
}

export interface Reasoning {
  outcome: Outcome;
  reasons: string[];
  sentence: string;
  consequence: string;
  header: string;
  claims: Claim[];
  moreClaims: number;
}

export interface Claim {
  service: string;
  outcome: Outcome;
  mention: boolean;
  decides: boolean;
  place: Place;
  /** The governing prefix, and then each shorter one around it. */
  whereabouts: string[];
  steps: Step[];
}

export interface Step {
  title: string;
  text: string;
  section: string | null;
  effect: "none" | "confirms" | "refutes" | "stops";
  place: Place | null;
}

export interface Comparison {
  diff: {
    valid: boolean;
    changes: Change[];
    changeCount: number;
    complete: boolean;
    /** RFC 3339. */
    safeFrom: string | null;
  };
  inOld: Diagnostic[];
  inNew: Diagnostic[];
}

export interface Change {
  before: Outcome;
  after: Outcome;
  services: string[];
  serviceCount: number;
  ranges: { first: string; last: string; prefix: string | null }[];
  rangeCount: number;
  elsewhere: boolean;
}

export interface Conversion {
  /** `null` where `fault` or a diagnostic says why there is none. */
  document: string | null;
  fault: string | null;
  diagnostics: Diagnostic[];
}

export type Location = { url: string } | { fault: string };
