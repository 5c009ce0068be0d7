# Removes a verdict that the client sent, even while the module is missing. Apply this file first.
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata:
  name: sailcheck-strip-verdict
  namespace: istio-system
spec:
  workloadSelector:
    labels:
      istio: ingressgateway
  configPatches:
    - applyTo: NETWORK_FILTER
      match: &gateways
        context: GATEWAY
        listener:
          filterChain:
            filter:
              name: envoy.filters.network.http_connection_manager
      patch:
        operation: MERGE
        value:
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
            early_header_mutation_extensions:
              - name: envoy.http.early_header_mutation.header_mutation
                typed_config:
                  "@type": type.googleapis.com/envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation
                  # The pattern allows any punctuation, because PHP and CGI would read Sailcheck_Verdict as the verdict too.
                  mutations: &remove_verdicts
                    - remove_on_match:
                        key_matcher:
                          safe_regex:
                            regex: "[!-/:-`{-~]*s[!-/:-`{-~]*a[!-/:-`{-~]*i[!-/:-`{-~]*l[!-/:-`{-~]*c[!-/:-`{-~]*h[!-/:-`{-~]*e[!-/:-`{-~]*c[!-/:-`{-~]*k[!-/:-`{-~]*v[!-/:-`{-~]*e[!-/:-`{-~]*r[!-/:-`{-~]*d[!-/:-`{-~]*i[!-/:-`{-~]*c[!-/:-`{-~]*t[!-/:-`{-~]*"
    # Removes a verdict from the trailers too, because some servers merge trailers into the headers.
    - applyTo: HTTP_FILTER
      match: *gateways
      patch:
        operation: INSERT_FIRST
        value:
          name: sailcheck.trailers
          typed_config:
            "@type": type.googleapis.com/envoy.extensions.filters.http.header_mutation.v3.HeaderMutation
            mutations:
              request_trailers_mutations: *remove_verdicts
