import { BALANCER, example, upstreams } from "../servers.mjs";

const existing = (site) => `
    http-request set-header X-Site own
    http-request auth if { path_beg /private/ } !{ http_auth(editors) }
    http-response set-header X-Frame-Options DENY
    use_backend grpc if { path_beg /site.Echo/ }
    default_backend application

userlist editors
    user editor insecure-password secret

backend grpc
    server grpc 127.0.0.1:${site.grpcPort} proto h2`;

export const haproxy = ({ port, balanced, patient, site, ...ports }) => ({
  files: {
    "haproxy.cfg": example("haproxy/haproxy.cfg", {
      ...upstreams(ports),
      "/etc/haproxy/": "",
      "global\n": "global\n    maxconn 2000\n",
      "bind :80": `bind 127.0.0.1:${port} accept-proxy
        ${balanced ? `http-request set-src hdr(x-forwarded-for,-1) if { src ${BALANCER} }` : ""}`,
      ...(site && { "    default_backend application": existing(site) }),
    }),
    "sailcheck.lua": example("haproxy/sailcheck.lua", patient ? { "SECONDS = 1": "SECONDS = 60" } : {}),
  },
  args: ["-db", "-f", "haproxy.cfg"],
});
