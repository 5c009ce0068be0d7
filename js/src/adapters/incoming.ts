// The request of Node's `http` and `http2`.

import { isVerdictName, VERDICT_HEADER } from "../verdict.ts";

type Fields = Record<string, string | string[] | undefined>;

/**
 * Node has three views of the headers, and three of the trailers. A request over HTTP/2 lacks the distinct ones.
 *
 * @internal
 */
export interface Incoming {
  httpVersionMajor?: number;
  rawHeaders: string[];
  headers: Fields;
  headersDistinct?: Fields;
  rawTrailers?: string[];
  trailers?: Fields;
  trailersDistinct?: Fields;
  prependOnceListener?(event: "end", listener: () => void): unknown;
}

/**
 * Every `User-Agent` header of the request. `headers` keeps only the first, and `headersDistinct` is slow to build.
 *
 * @internal
 */
export function userAgentsOf({ rawHeaders, headers }: Incoming): string | string[] | undefined {
  const values = rawValues(rawHeaders, "user-agent");
  return values.length > 1 ? values : (values[0] ?? headers["user-agent"]);
}

/**
 * Puts the verdict's header into each view, and takes out whatever of the client's could pass for it.
 *
 * @internal
 */
export function labelIncoming(request: Incoming, value: string): void {
  // Node builds the other views from the raw one when they are first read, by a count that it took before.
  const { headers, headersDistinct = {}, rawHeaders } = request;
  strip(rawHeaders, headers, headersDistinct);
  headers[VERDICT_HEADER] = value;
  headersDistinct[VERDICT_HEADER] = [value];
  rawHeaders.push(VERDICT_HEADER, value);

  // Over HTTP/1, only a chunked body can have trailers.
  if (request.httpVersionMajor === 1 && rawValues(rawHeaders, "transfer-encoding").length === 0) return;
  const stripTrailers = () => {
    if (request.rawTrailers?.length) strip(request.rawTrailers, request.trailers ?? {}, request.trailersDistinct ?? {});
  };
  stripTrailers();
  request.prependOnceListener?.("end", stripTrailers);
}

function rawValues(raw: string[], lowerCaseName: string): string[] {
  const values: string[] = [];
  for (let at = 0; at < raw.length; at += 2) {
    const name = raw[at] ?? "";
    if (name.length === lowerCaseName.length && name.toLowerCase() === lowerCaseName) values.push(raw[at + 1] ?? "");
  }
  return values;
}

function strip(raw: string[], joined: Fields, distinct: Fields): void {
  for (let at = raw.length - 2; at >= 0; at -= 2) {
    const name = raw[at] ?? "";
    if (!isVerdictName(name)) continue;
    raw.splice(at, 2);
    delete joined[name.toLowerCase()];
    delete distinct[name.toLowerCase()];
  }
}
