// Next.js behind the guard. Run it with `node server.ts`, in place of `next start`.
//
// The guard cannot run in proxy.ts. There Next.js hides the connection, and passes on the client's own X-Forwarded-For.

import { createServer } from "node:http";
import next from "next";
import { forwardedFor, guard } from "sailcheck/node";

/** The number of your proxies in front of this server. With 0, the client's IP address comes from the connection. */
const hops = Number(process.env.PROXY_HOPS ?? 0);
const check = guard({ bundle: "sailcheck.bundle", address: hops === 0 ? undefined : forwardedFor({ hops }) });

const app = next({ dev: process.env.NODE_ENV === "development" });
await app.prepare();
const handle = app.getRequestHandler();

createServer((request, response) => check(request, response, () => handle(request, response))).listen(
  Number(process.env.PORT ?? 3000),
  process.env.HOST ?? "127.0.0.1",
);
