// DNS over HTTPS in its JSON form, which Cloudflare and Google serve.

import type { FindServers, Question } from "./servers.ts";

/**
 * The default resolver on platforms that have no trustworthy resolver of their own.
 *
 * @internal
 */
export const PUBLIC_RESOLVER = "https://cloudflare-dns.com/dns-query";

/** @internal */
export function overHttps(option: string | URL): FindServers {
  const endpoint = String(option);
  if (endpoint !== PUBLIC_RESOLVER && !(URL.canParse(endpoint) && /^https?:$/.test(new URL(endpoint).protocol))) {
    throw new TypeError("sailcheck: the URL in `resolver` must be a valid https: or http: URL");
  }
  return () => ({
    kind: endpoint === PUBLIC_RESOLVER ? "cloudflare" : "json",
    names: [new URL(endpoint).origin],
    ask: (question, signal) => fetchReply(new URL(endpoint), question, signal),
  });
}

async function* fetchReply(url: URL, { name, type }: Question, signal: AbortSignal): AsyncIterable<Uint8Array> {
  url.searchParams.set("name", name);
  url.searchParams.set("type", type);
  // Each redirect would be another of a Worker's subrequests.
  const response = await fetch(url, { headers: { accept: "application/dns-json" }, redirect: "manual", signal });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`${url.origin} answered with status ${response.status}`);
  }
  yield new Uint8Array(await response.arrayBuffer());
}
