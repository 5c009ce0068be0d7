# A site behind `sailcheck serve --listen 7245`, for Traefik 3.7 or later. Its routes are in sailcheck.yml.
# Traefik uses serve's default port for its own metrics and dashboard.

entryPoints:
  web:
    address: :80
    # Covers every router of this entry point. Add this middleware to each public entry point.
    http:
      middlewares: [sailcheck@file]
  # ForwardAuth cannot fail open. So it asks serve through this entry point, which has a fallback for when serve is down.
  sailcheck:
    address: 127.0.0.1:7246
    forwardedHeaders:
      trustedIPs: [127.0.0.1]
      notAppendXForwardedFor: true

# The fallback: ping answers 200 while serve is down.
ping:
  manualRouting: true

providers:
  file:
    filename: sailcheck.yml
