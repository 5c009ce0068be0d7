// A POST without a body, by node:http, which takes under half the CPU time of Node's `fetch`.

import type { Agent } from "node:http";
import type { Post } from "./post.ts";

/** `sailcheck serve` takes 2,048 connections from all its callers. */
const MAX_SOCKETS = 64;

/** @internal */
export function postTo(url: URL, timeoutMs: number): Post {
  let client: Pick<typeof import("node:http"), "Agent" | "request"> | undefined;
  let agent: Agent | undefined;
  return async (headers) => {
    // Not at the start, which a site without limits would pay for.
    client ??= url.protocol === "https:" ? await import("node:https") : await import("node:http");
    // The timeout also closes an idle connection before the server does.
    agent ??= new client.Agent({ keepAlive: true, maxSockets: MAX_SOCKETS, timeout: timeoutMs });
    const request = client.request(url, { method: "POST", headers, agent });
    return new Promise((resolve, reject) => {
      request.on("error", reject).on("timeout", () => request.destroy(new Error("the server is silent")));
      request.end().on("response", (response) => {
        let body = "";
        response.setEncoding("utf8").on("error", reject);
        response.on("data", (text) => {
          body += text;
        });
        response.on("end", () => resolve({ status: response.statusCode ?? 0, text: async () => body }));
      });
    });
  };
}
