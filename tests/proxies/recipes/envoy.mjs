import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { cacheFilter, cluster, loopback, typed } from "../../support/envoy.mjs";
import { example } from "../servers.mjs";

const HTTP_OPTIONS = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";

function addExisting(clusters, manager, site) {
  const http2 = typed(HTTP_OPTIONS, { explicit_http_config: { http2_protocol_options: {} } });
  clusters.push({ ...cluster("grpc", site.grpcPort), typed_extension_protocol_options: { [HTTP_OPTIONS]: http2 } });
  const [host] = manager.route_config.virtual_hosts;
  // The cache filter fetches past the router, which would add these.
  const mutations = {
    request_mutations: [{ append: { header: { key: "x-site", value: "own" } } }],
    response_mutations: [{ append: { header: { key: "x-frame-options", value: "DENY" } } }],
  };
  const own = typed("envoy.extensions.filters.http.header_mutation.v3.HeaderMutation", { mutations });
  const users = { inline_string: readFileSync(site.passwords, "utf8") };
  const password = typed("envoy.extensions.filters.http.basic_auth.v3.BasicAuth", { users });
  manager.http_filters.splice(
    -1,
    0,
    { name: "own", typed_config: own },
    { name: "password", disabled: true, typed_config: password },
    cacheFilter,
  );
  host.routes.at(-1).route.timeout = "0s";
  host.routes.unshift(
    { match: { prefix: "/site.Echo/" }, route: { cluster: "grpc" } },
    {
      match: { prefix: "/private/" },
      route: { cluster: "application" },
      typed_per_filter_config: {
        password: typed("envoy.extensions.filters.http.basic_auth.v3.BasicAuthPerRoute", { users }),
      },
    },
  );
}

/** `change` may alter the settings of ext_authz. */
export function envoy({ port, balanced, patient, site, serve, application, change }) {
  const bootstrap = parse(
    example("ext-authz/envoy.yaml", {
      "port_value: 8080": `port_value: ${serve}`,
      "port_value: 3000": `port_value: ${application}`,
      ...(balanced && { "xff_num_trusted_hops: 0": "xff_num_trusted_hops: 1" }),
      ...(patient && { "timeout: 1s": "timeout: 60s" }),
    }),
  );
  const { listeners, clusters } = bootstrap.static_resources;
  const proxyProtocol = typed("envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol");
  Object.assign(listeners[0], {
    address: loopback(port),
    listener_filters: [{ name: "proxy", typed_config: proxyProtocol }],
  });
  const manager = listeners[0].filter_chains[0].filters[0].typed_config;
  if (site) addExisting(clusters, manager, site);
  change?.(manager.http_filters[0].typed_config);
  return {
    files: { "envoy.json": JSON.stringify(bootstrap) },
    args: ["-c", "envoy.json", "--concurrency", "1", "--disable-hot-restart", "--log-level", "warn"],
  };
}
