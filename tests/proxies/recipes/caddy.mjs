import { BALANCER, example, upstreams } from "../servers.mjs";

/** The hash is that of "secret". */
const existing = (site) => `
  root * ${site.documentRoot}
  header X-Frame-Options DENY
  request_header X-Site own
  rewrite /articles/moved /moved
  basicauth /private/* {
    editor $2y$04$N3YTeF5WB19/MdJXURdFoOniMFuMXfcTYyq3d8vFriohrGIZ/TARq
  }
  handle /site.Echo/* {
    reverse_proxy h2c://127.0.0.1:${site.grpcPort}
  }
  @node path /socket /upload
  handle @node {
    reverse_proxy 127.0.0.1:${site.httpPort}
  }
  handle /*.css {
    file_server
  }
  php_fastcgi 127.0.0.1:${site.phpPort}
  file_server
  handle_errors {
    respond "Our own error page."
  }`;

export const caddy = ({ port, inner, balanced, patient, site, ...ports }) => ({
  files: {
    Caddyfile: `{
      admin off
      default_bind 127.0.0.1
      servers 127.0.0.1:${port} {
        protocols h1 h2c h2
        listener_wrappers {
          proxy_protocol {
            allow 127.0.0.1/32
          }
        }
        ${balanced ? `trusted_proxies static ${BALANCER}\ntrusted_proxies_strict` : ""}
      }
    }
    ${example("caddy/Caddyfile", {
      ":7246": `:${inner}`,
      ...upstreams(ports),
      "example.com, *.example.com": `http://:${port}`,
      ...(patient && { "dial_timeout 250ms": "dial_timeout 60s", "header_timeout 1s": "header_timeout 60s" }),
      ...(site && { [`reverse_proxy 127.0.0.1:${ports.application}`]: existing(site) }),
    })}`,
  },
  args: ["run"],
});
