http:
  routers:
    # A sample site. The entry point's middleware has asked serve, but only a child router can match on the answer.
    site:
      entryPoints: [web]
      rule: Host(`example.com`) || HostRegexp(`\.example\.com$`)
    granted:
      parentRefs: [site]
      rule: HeaderRegexp(`Sailcheck-Grant`, `.`)
      priority: 2
      middlewares: [private]
      service: application
    visitor:
      parentRefs: [site]
      rule: PathPrefix(`/`)
      priority: 1
      middlewares: [limit]
      service: application

    verify:
      entryPoints: [sailcheck]
      rule: PathPrefix(`/`)
      # A router without `entryPoints` listens on this entry point too. This priority keeps it from taking these requests.
      priority: 2000000000
      service: verify

  middlewares:
    sailcheck:
      forwardAuth: &ask
        address: http://127.0.0.1:7246/verify?form=failover
        trustForwardHeader: false
        # Copies serve's headers to the request. It first removes the client's own, including spellings such as
        # Sailcheck_Verdict, which PHP and CGI would read as the verdict.
        authResponseHeadersRegex: (?i)sailcheck
        preserveLocationHeader: true
        maxResponseBodySize: 65536
    # Use this middleware in place of `sailcheck` on an entry point that trusts a load balancer.
    sailcheck-behind-balancer:
      chain: { middlewares: [as-received, ask-one-hop] }
    # Removes these headers, because the load balancer passes on whatever the client sent.
    as-received:
      headers:
        customRequestHeaders: { X-Forwarded-Host: "", X-Forwarded-Method: "", X-Forwarded-Uri: "" }
    ask-one-hop:
      forwardAuth:
        <<: *ask
        address: http://127.0.0.1:7246/verify?form=failover&hops=1
        trustForwardHeader: true
    # A rule grants this request, so no cache may keep its response.
    private:
      headers:
        customResponseHeaders:
          Cache-Control: private, no-store
          CDN-Cache-Control: ""
          Cloudflare-CDN-Cache-Control: ""
          Netlify-CDN-Cache-Control: ""
          Vercel-CDN-Cache-Control: ""
          Akamai-Cache-Control: ""
          Edge-Control: ""
          Surrogate-Control: ""
          X-Accel-Expires: ""
          Expires: ""
    limit:
      rateLimit: { average: 50, burst: 100 }
    unjudged:
      headers:
        customResponseHeaders:
          Sailcheck-Verdict: indeterminate;reasons="no-bundle"

  services:
    application:
      loadBalancer:
        servers: [{ url: "http://127.0.0.1:3000" }]
    verify:
      failover:
        service: serve
        fallback: unjudged
        errors: { status: ["502", "504"] }
    serve:
      loadBalancer:
        servers: [{ url: "http://127.0.0.1:7245" }]
        serversTransport: serve
    unjudged:
      middlewares: [unjudged]
      weighted:
        services: [{ name: ping@internal }]

  serversTransports:
    serve:
      forwardingTimeouts:
        dialTimeout: 250ms
        # Keep this timeout above `dns.wait_ms`.
        responseHeaderTimeout: 1s
        # serve closes an idle connection after 10 s.
        idleConnTimeout: 5s
