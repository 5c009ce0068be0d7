# Envoy at the edge: clients connect to it directly.
# Run it in a folder that also holds filter.yaml, routes.yaml and sailcheck-filter.wasm: envoy -c edge.yaml
node: { id: sailcheck-example, cluster: sailcheck-example }

admin:
  address: { socket_address: { address: 127.0.0.1, port_value: 9901 } }

# Turns parts of the names of the filter's statistics into Prometheus labels.
stats_config:
  stats_tags:
    - { tag_name: plugin, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.plugin\.([^.]+))' }
    - { tag_name: outcome, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.outcome\.([^.]+))' }
    - { tag_name: service, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.service\.([^.]+))' }
    - { tag_name: category, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.category\.([^.]+))' }
    - { tag_name: rule, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.rule\.([^.]+))' }
    - { tag_name: result, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.result\.([^.]+))' }
    - { tag_name: status, regex: '^wasmcustom\.sailcheck\.\w+(?:\.\w+\.[^.]+)*(\.status\.([^.]+))' }

static_resources:
  listeners:
    - name: site
      address: { socket_address: { address: 0.0.0.0, port_value: 8080 } }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: site
                # Decodes escaped letters, so that the routes in routes.yaml match every spelling of a path.
                normalize_path: true

                # Take the client's IP address from the connection. By default, Envoy would trust X-Forwarded-For.
                use_remote_address: true
                xff_num_trusted_hops: 0

                # Removes a verdict that the client sent, even while the module is not running.
                # The pattern allows any punctuation, because PHP and CGI would read Sailcheck_Verdict as the verdict too.
                early_header_mutation_extensions:
                  - name: envoy.http.early_header_mutation.header_mutation
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation
                      mutations: &remove_verdicts
                        - remove_on_match:
                            key_matcher:
                              safe_regex:
                                regex: "[!-/:-`{-~]*s[!-/:-`{-~]*a[!-/:-`{-~]*i[!-/:-`{-~]*l[!-/:-`{-~]*c[!-/:-`{-~]*h[!-/:-`{-~]*e[!-/:-`{-~]*c[!-/:-`{-~]*k[!-/:-`{-~]*v[!-/:-`{-~]*e[!-/:-`{-~]*r[!-/:-`{-~]*d[!-/:-`{-~]*i[!-/:-`{-~]*c[!-/:-`{-~]*t[!-/:-`{-~]*"

                http_filters:
                  # Removes a verdict from the trailers too, because some servers merge trailers into the headers.
                  - name: trailers
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.header_mutation.v3.HeaderMutation
                      mutations: { request_trailers_mutations: *remove_verdicts }
                  - name: sailcheck
                    config_discovery:
                      config_source: { path_config_source: { path: ./filter.yaml } }
                      type_urls:
                        - type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
                        - type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC
                      # Used while the module is missing. RBAC without rules lets every request pass.
                      default_config:
                        "@type": type.googleapis.com/envoy.extensions.filters.http.rbac.v3.RBAC
                  - name: rate_limit
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
                      stat_prefix: site
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

                rds:
                  route_config_name: site
                  config_source: { path_config_source: { path: ./routes.yaml } }

                access_log:
                  - name: envoy.access_loggers.stdout
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.access_loggers.stream.v3.StdoutAccessLog
                      log_format:
                        json_format:
                          time: "%START_TIME%"
                          address: "%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%"
                          path: "%REQ(:PATH)%"
                          status: "%RESPONSE_CODE%"
                          user_agent: "%REQ(USER-AGENT)%"
                          verdict: "%REQ(SAILCHECK-VERDICT)%"

  clusters:
    - name: application
      load_assignment:
        cluster_name: application
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 3000 } } }

    # `sailcheck serve`, for the bundle, reverse DNS and the counters of rate limits.
    - name: sailcheck
      load_assignment:
        cluster_name: sailcheck
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 8081 } } }
