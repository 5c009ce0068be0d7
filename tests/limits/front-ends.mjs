// The front ends that judge requests themselves. Each answers a request that passes with its verdict's header.

import { once } from "node:events";
import { createServer } from "node:http";
import { startEnvoy } from "../support/envoy.mjs";
import { importInstalled } from "../support/package.mjs";
import { startWorkers } from "../support/workerd.mjs";
import { BROWSER, newAddress } from "./site.mjs";

/** Envoy with four threads, once each has the bundle. */
export async function envoyWith(t, options) {
  const envoy = await startEnvoy({ workers: 4, ...options });
  t.after(envoy.stop);
  await envoy.untilVerdict({ ip: newAddress(), userAgent: BROWSER }, "no-claim");
  return { ...envoy, fallbacks: async () => Object.values(await envoy.statistics("count_fallbacks"))[0] ?? 0 };
}

/** A Node server behind a guard of its own. */
export async function nodeWith(t, bundle) {
  const { guard, forwardedFor } = await importInstalled("sailcheck/node");
  const check = guard({ bundle, address: forwardedFor({ hops: 1 }), resolver: false });
  const server = createServer((request, response) => {
    check(request, response, () => response.end(request.headers["sailcheck-verdict"]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { port: server.address().port };
}

export const GUARDED = `import { guard } from "sailcheck/workers";
  export default { fetch: guard((request) => new Response(request.headers.get("sailcheck-verdict")), { resolver: false }) };`;

const COUNTER = 'export { SailcheckCounter } from "sailcheck/workers";';

/**
 * workerd with three guarded Workers, each an isolate of its own, which take requests in turn. `counter` is the Worker
 * that exports the Durable Object, or `false`. `scripts` are the three.
 */
export async function workerdWith(t, bundle, { counter = COUNTER, scripts = [GUARDED, GUARDED, GUARDED] } = {}) {
  const names = scripts.map((_, index) => `isolate${index}`);
  const router = {
    script: `let turn = 0; export default { fetch: (request, env) => env["isolate" + (turn++ % ${names.length})].fetch(request) };`,
    env: Object.fromEntries(names.map((name) => [name, { type: "worker", worker: name }])),
  };
  const env = counter && {
    SAILCHECK_COUNTER: { type: "durable-object", worker: "counter", exportName: "SailcheckCounter" },
  };
  const exports = { SailcheckCounter: { type: "durable-object", storage: "sqlite" } };
  const site = await startWorkers(
    router,
    ...scripts.map((script, index) => ({ name: names[index], script, env })),
    ...(counter ? [{ name: "counter", script: `${counter} export default {};`, env, exports }] : []),
  );
  t.after(site.stop);
  await site.kv.put("bundle", bundle);
  return { ...site, port: Number(site.url.port) };
}
