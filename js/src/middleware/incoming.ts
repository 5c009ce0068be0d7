import { LOOKALIKE_HEADER, VERDICT_HEADER } from "../verdict.ts";

/**
 * The three views that Node has of a request's headers. A request over HTTP/2 lacks the last.
 *
 * @internal
 */
export interface Incoming {
  rawHeaders: string[];
  headers: Record<string, string | string[] | undefined>;
  headersDistinct?: Record<string, string[] | undefined>;
}

/**
 * Puts the verdict's header into each view, in place of any that the client sent.
 *
 * @internal
 */
export function labelIncoming(request: Incoming, value: string): void {
  // Node builds the other two from `rawHeaders` when they are first read, by a count that it took before.
  const { headers, headersDistinct = {}, rawHeaders } = request;
  headers[VERDICT_HEADER] = value;
  headersDistinct[VERDICT_HEADER] = [value];
  delete headers[LOOKALIKE_HEADER];
  delete headersDistinct[LOOKALIKE_HEADER];
  for (let at = rawHeaders.length - 2; at >= 0; at -= 2) {
    if (isOurs(rawHeaders[at])) rawHeaders.splice(at, 2);
  }
  rawHeaders.push(VERDICT_HEADER, value);
}

function isOurs(name = ""): boolean {
  return name.length === VERDICT_HEADER.length && [VERDICT_HEADER, LOOKALIKE_HEADER].includes(name.toLowerCase());
}
