// A site behind the guard. To put it in front of an origin, answer with `fetch(request)`: the origin then gets the
// verdict in the header `Sailcheck-Verdict`. First make sure that no request can reach the origin without passing
// this Worker: see ./rulesets and docs/platforms/workers.md.

import { guard, type Verdict } from "sailcheck/workers";

// Counts the requests of `limit` rules for all isolates. wrangler.jsonc binds it.
export { SailcheckCounter } from "sailcheck/workers";

interface Env {
  SAILCHECK: KVNamespace;
  VERDICTS?: AnalyticsEngineDataset;
}

/** For every response that depends on the verdict. Otherwise a shared cache would give it to the next visitor. */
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

/** Records a crawler's verdict in Analytics Engine if it is bound, or else in the log. Skips browsers to save quota. */
function record({ outcome, service, category, rule, action }: Verdict, _request: Request, env: Env): void {
  if (!service) return;
  if (env.VERDICTS)
    env.VERDICTS.writeDataPoint({ indexes: [service], blobs: [outcome, service, category, rule, action] });
  else console.log({ outcome, service, category, rule, action });
}

export default { fetch: guard(answer, { onVerdict: record }) } satisfies ExportedHandler<Env>;
