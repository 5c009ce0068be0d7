# For Envoy Gateway: a Gateway named `site` asks the Service `sailcheck`, in the same namespace. No test applies this file.
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: SecurityPolicy
metadata:
  name: sailcheck
spec:
  targetRefs: [{ group: gateway.networking.k8s.io, kind: Gateway, name: site }]
  extAuth:
    failOpen: true
    # Keep this timeout above `dns.wait_ms`.
    timeout: 1s
    # Lets an HTTPRoute match on Sailcheck-Grant.
    recomputeRoute: true
    # Add any other header that your crawlers sign.
    headersToExtAuth: [user-agent, x-forwarded-for, x-forwarded-proto, signature, signature-input, signature-agent]
    http:
      backendRefs: [{ name: sailcheck, port: 8080 }]
      # Behind one load balancer that appends to X-Forwarded-For: /verify;hops=1
      path: /verify
      headersToBackend: [sailcheck-verdict, sailcheck-grant]
---
# Removes a verdict that the client sent, even while serve is down.
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: ClientTrafficPolicy
metadata:
  name: sailcheck
spec:
  targetRefs: [{ group: gateway.networking.k8s.io, kind: Gateway, name: site }]
  headers:
    earlyRequestHeaders:
      # PHP and CGI would read each of these spellings as the verdict.
      remove:
        - "sailcheck-verdict"
        - "sailcheck_verdict"
        - "sailcheck.verdict"
        - "sailcheck!verdict"
        - "sailcheck#verdict"
        - "sailcheck$verdict"
        - "sailcheck%verdict"
        - "sailcheck&verdict"
        - "sailcheck'verdict"
        - "sailcheck*verdict"
        - "sailcheck+verdict"
        - "sailcheck^verdict"
        - "sailcheck`verdict"
        - "sailcheck|verdict"
        - "sailcheck~verdict"
        - "sailcheck-grant"
