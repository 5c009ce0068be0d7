// A site behind the guard. To put it in front of an origin, answer with `fetch(request)`: the origin then gets the
// verdict in the header `Sailcheck-Verdict`.

import { guard } from "sailcheck/workers";

/** For every answer that depends on the verdict. A shared cache would give it to the next visitor, whoever that is. */
const uncached = { "cache-control": "private, no-store" };

export default {
  fetch: guard((request, _env, _context, verdict) => {
    switch (new URL(request.url).pathname) {
      case "/about":
        return new Response("The same page for everyone.\n", { headers: { "cache-control": "public, max-age=300" } });

      case "/for-crawlers":
        // Grant on the verdict, never on your own reading of User-Agent.
        return verdict.outcome === "confirmed"
          ? new Response(`The whole archive, for ${verdict.service} of ${verdict.origin}.\n`, { headers: uncached })
          : new Response("This page is for confirmed crawlers.\n", { status: 403, headers: uncached });

      default:
        return Response.json(verdict, { headers: uncached });
    }
  }),
} satisfies ExportedHandler<{ SAILCHECK: KVNamespace }>;
