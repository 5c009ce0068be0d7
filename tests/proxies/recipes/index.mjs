// Each example on its real server. It runs as shipped, but for its ports and folders, and for the PROXY protocol, by which
// a test on loopback connects from any address.
//
// A recipe gives the files and arguments for these options:
//   port, inner           where the proxy listens, for clients and for itself
//   serve, application    where they listen
//   balanced              with the settings that docs/guides/client-address.md gives for a site behind a load balancer
//   patient               with a long timeout for serve, so that a busy machine lets no request through
//   site                  the existing site of tests/support. The proxy then has that site's own configuration too.
//
// Where the proxy can, that configuration sets the request header X-Site and the response header X-Frame-Options, wants
// a password for /private/, and has a cache and a page for 404.

import { freePort, PROGRAMS, send, startIn } from "../servers.mjs";
import { apache } from "./apache.mjs";
import { caddy } from "./caddy.mjs";
import { envoy } from "./envoy.mjs";
import { haproxy } from "./haproxy.mjs";
import { nginx } from "./nginx.mjs";
import { traefik } from "./traefik.mjs";

export const RECIPES = { nginx, caddy, traefik, haproxy, apache, envoy };

export async function startProxy(name, options) {
  const [port, inner] = [await freePort(), await freePort()];
  // Apache reads either the PROXY protocol or a balancer's header. The test itself is then that balancer.
  const isDirect = name === "apache" && options.balanced;
  const ask = (fields) => send(port, isDirect ? { ...fields, peer: undefined } : fields);
  const isReady = async () => (await ask({ peer: "10.9.9.9", path: "/ready" })).status === 200;
  return { ...(await startIn(PROGRAMS[name], RECIPES[name]({ port, inner, ...options }), isReady)), port, ask };
}
