// A site behind the guard. To put it in front of an origin, answer with `fetch(request)`: the origin then gets the
// verdict in the header `Sailcheck-Verdict`. Close the ways round the Worker first: see ./rulesets and docs/platforms/workers.md.

import { guard, type Verdict } from "sailcheck/workers";

// Counts the requests of `limit` rules for all isolates. wrangler.jsonc binds it.
export { SailcheckCounter } from "sailcheck/workers";

interface Env {
  SAILCHECK: KVNamespace;
  VERDICTS?: AnalyticsEngineDataset;
}

/** For every answer that depends on the verdict. A shared cache would give it to the next visitor, whoever that is. */
const uncached = { "cache-control": "private, no-store" };

function answer(request: Request, _env: Env, _context: unknown, verdict: Verdict): Response {
  const { pathname } = new URL(request.url);
  // The guard keeps a granted answer out of every shared cache.
  if (verdict.rule === "full-text") return new Response(`The whole article, for ${verdict.service}.\n`);
  if (pathname.startsWith("/articles/")) {
    return new Response("The first paragraph, for everyone.\n", {
      headers: { "cache-control": "public, max-age=300" },
    });
  }
  return Response.json(verdict, { headers: uncached });
}

/** One record for each claim, in Analytics Engine if it is bound, or else in the log. Browsers would only spend the quota. */
function record({ outcome, service, category, rule, action }: Verdict, _request: Request, env: Env): void {
  if (!service) return;
  if (env.VERDICTS)
    env.VERDICTS.writeDataPoint({ indexes: [service], blobs: [outcome, service, category, rule, action] });
  else console.log({ outcome, service, category, rule, action });
}

export default { fetch: guard(answer, { onVerdict: record }) } satisfies ExportedHandler<Env>;
