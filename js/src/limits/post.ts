// A POST without a body, by `fetch`. The build for Node takes post.node.ts instead.

/** What the guard reads of a response. */
export interface Answer {
  status: number;
  text(): Promise<string>;
}

/** @internal */
export type Post = (headers: Record<string, string>) => Promise<Answer>;

/** @internal */
export const postTo =
  (url: URL, timeoutMs: number): Post =>
  (headers) =>
    fetch(url, { method: "POST", headers, redirect: "manual", signal: AbortSignal.timeout(timeoutMs) });
