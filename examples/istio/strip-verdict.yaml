# Removes a client's own verdict before any filter runs, so also while the module is missing. Apply this first.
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
      match:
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
                  mutations:
                    - remove: sailcheck-verdict
                    # CGI and its heirs read this spelling as the other.
                    - remove: sailcheck_verdict
