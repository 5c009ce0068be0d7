import { nginxExample, nginxWith } from "../servers.mjs";

/** The gateway has no configuration but its own. Without TLS, HTTP/2 needs a port of its own, which is `inner`. */
export function nginx({ port, inner, balanced, patient, site, ...ports }) {
  const listen = `listen 127.0.0.1:${port} proxy_protocol backlog=4096; listen 127.0.0.1:${inner} proxy_protocol http2;
    set_real_ip_from 127.0.0.1; real_ip_header ${balanced ? "X-Forwarded-For" : "proxy_protocol"};`;
  return nginxWith(
    nginxExample(ports, {
      "listen 80;": listen,
      ...(patient && { "proxy_read_timeout 1s": "proxy_read_timeout 60s" }),
      ...(site
        ? { [`grpc://127.0.0.1:${ports.application}`]: `grpc://127.0.0.1:${site.grpcPort}` }
        : { "rate=50r/s": "rate=1r/m" }),
    }),
  );
}
