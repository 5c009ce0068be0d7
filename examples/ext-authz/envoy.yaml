# Envoy at the edge, asking `sailcheck serve` through ext_authz: envoy -c envoy.yaml
static_resources:
  listeners:
    - name: site
      address: { socket_address: { address: 0.0.0.0, port_value: 80 } }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: site
                upgrade_configs: [{ upgrade_type: websocket }]

                # Take the client's IP address from the connection. By default, Envoy would trust X-Forwarded-For.
                use_remote_address: true
                xff_num_trusted_hops: 0

                # Removes the client's own sailcheck headers. PHP and CGI would also read Sailcheck_Verdict as the verdict.
                early_header_mutation_extensions:
                  - name: envoy.http.early_header_mutation.header_mutation
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation
                      mutations:
                        - &remove_ours { remove_on_match: { key_matcher: { contains: sailcheck } } }
                        # The application gets this verdict while serve is down.
                        - append: { header: { key: sailcheck-verdict, value: 'indeterminate;reasons="no-bundle"' } }

                http_filters:
                  - name: sailcheck
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.ext_authz.v3.ExtAuthz
                      failure_mode_allow: true
                      # Picks the route again, because serve may have added Sailcheck-Grant.
                      clear_route_cache: true
                      # A signature may cover any header.
                      allowed_headers: { patterns: [{ safe_regex: { regex: ".*" } }] }
                      disallowed_headers: { patterns: [{ exact: upgrade }, { exact: connection }] }
                      http_service:
                        # Keep the timeout above `dns.wait_ms`.
                        server_uri: { uri: "http://sailcheck", cluster: sailcheck, timeout: 1s }
                        path_prefix: /verify
                        authorization_request:
                          headers_to_add: [{ key: x-forwarded-for, value: "%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%" }]
                        authorization_response:
                          allowed_upstream_headers:
                            { patterns: [{ exact: sailcheck-verdict }, { exact: sailcheck-grant }] }
                  # Put a cache or a rate limit after this filter.
                  - name: headers
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.header_mutation.v3.HeaderMutation
                      # Removes a verdict from the trailers too, because some servers merge trailers into the headers.
                      mutations: { request_trailers_mutations: [*remove_ours] }
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router

                route_config:
                  virtual_hosts:
                    - name: site
                      domains: ["*"]
                      routes:
                        # A rule grants this request, so no cache may answer it or keep its response.
                        - match: { prefix: /, headers: [{ name: sailcheck-grant, present_match: true }] }
                          route: { cluster: application }
                          typed_per_filter_config:
                            headers:
                              "@type": type.googleapis.com/envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute
                              mutations:
                                request_mutations:
                                  - append:
                                      header: { key: cache-control, value: "no-cache, no-store" }
                                      append_action: OVERWRITE_IF_EXISTS_OR_ADD
                                response_mutations:
                                  - remove_on_match:
                                      key_matcher:
                                        safe_regex:
                                          {
                                            regex: ".*cache-control|edge-control|surrogate-control|x-accel-expires|expires",
                                          }
                                  - append: { header: { key: cache-control, value: "private, no-store" } }

                        - match: { prefix: / }
                          route: { cluster: application }

  clusters:
    - name: application
      load_assignment:
        cluster_name: application
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 3000 } } }

    - name: sailcheck
      # Above these limits, a request passes without a check. Envoy's default of 1,024 is too low for a burst.
      circuit_breakers: { thresholds: [{ max_connections: 2000, max_pending_requests: 100000, max_requests: 100000 }] }
      typed_extension_protocol_options:
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: { http_protocol_options: {} }
          # serve closes an idle connection after 10 s.
          common_http_protocol_options: { idle_timeout: 5s }
      load_assignment:
        cluster_name: sailcheck
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 8080 } } }
