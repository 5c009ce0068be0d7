import { parse, stringify } from "yaml";
import { BALANCER, example } from "../servers.mjs";

/** None of its routers names an entry point, or knows of sailcheck. */
function addExisting({ routers, middlewares, services }, site) {
  const ownHeaders = ["own-headers"];
  routers.everything = { rule: "PathPrefix(`/`) && HostRegexp(`.*`)", service: "application", middlewares: ownHeaders };
  routers.grpc = { rule: "PathPrefix(`/site.Echo/`)", priority: 1000, service: "grpc" };
  routers.private = {
    rule: "PathPrefix(`/private/`)",
    priority: 1000,
    service: "application",
    middlewares: ["password"],
  };
  routers.visitor.middlewares = ownHeaders;
  middlewares.password = { basicAuth: { usersFile: site.passwords } };
  middlewares["own-headers"] = { headers: { customRequestHeaders: { "X-Site": "own" }, frameDeny: true } };
  services.grpc = { loadBalancer: { servers: [{ url: `h2c://127.0.0.1:${site.grpcPort}` }] } };
}

export function traefik({ port, inner, balanced, patient, site, serve, application, metrics }) {
  const own = { "127.0.0.1:7246": `127.0.0.1:${inner}` };
  const main = parse(example("traefik/traefik.yml", own));
  Object.assign(main.entryPoints.web, { address: `127.0.0.1:${port}`, proxyProtocol: { trustedIPs: ["127.0.0.1"] } });
  if (balanced) {
    main.entryPoints.web.forwardedHeaders = { trustedIPs: [BALANCER] };
    main.entryPoints.web.http.middlewares = ["sailcheck-behind-balancer@file"];
  }
  main.providers.providersThrottleDuration = "10ms";
  main.global = { checkNewVersion: false };
  if (metrics) {
    main.metrics = { prometheus: {} };
    main.entryPoints.traefik = { address: `127.0.0.1:${metrics}` };
  }
  const routes = parse(
    example("traefik/sailcheck.yml", {
      ...own,
      "127.0.0.1:7245": `127.0.0.1:${serve}`,
      "127.0.0.1:3000": `127.0.0.1:${application}`,
      ...(patient && { "dialTimeout: 250ms": "dialTimeout: 60s", "HeaderTimeout: 1s": "HeaderTimeout: 60s" }),
      "average: 50": "average: 1, period: 1m",
    }),
  );
  if (site) addExisting(routes.http, site);
  else routes.http.routers.site.rule = "PathPrefix(`/`)";
  return {
    files: { "traefik.yml": stringify(main), "sailcheck.yml": stringify(routes, { aliasDuplicateObjects: false }) },
    args: ["--configfile", "traefik.yml"],
  };
}
