# A site behind `sailcheck serve --listen 7245`, for Traefik 3.7 or later. Its routes are in sailcheck.yml.
# serve's default port is also that of Traefik's metrics and dashboard.

entryPoints:
  web:
    address: :80
    # Guards every router of this entry point. Add it to each public one.
    http:
      middlewares: [sailcheck@file]
  # ForwardAuth cannot fail open, so it asks through this entry point, which can.
  sailcheck:
    address: 127.0.0.1:7246
    forwardedHeaders:
      trustedIPs: [127.0.0.1]
      notAppendXForwardedFor: true

# Answers in place of serve while that is down.
ping:
  manualRouting: true

providers:
  file:
    filename: sailcheck.yml
