# The verdict at work. Envoy picks the route again once the filter has set the header.
resources:
  - "@type": type.googleapis.com/envoy.config.route.v3.RouteConfiguration
    name: site
    virtual_hosts:
      - name: site
        domains: ["*"]
        routes:
          # One confirmed pair of origin and service skips the rate limit on /search.
          # The closing quote keeps out a longer name, such as ExampleBot-News.
          - match:
              prefix: /search
              headers:
                - name: sailcheck-verdict
                  string_match: { prefix: 'confirmed;origin="https://example.com";service="ExampleBot"' }
            route: { cluster: application }

          # Everyone else shares 20 searches a minute.
          - match: { prefix: /search }
            route: { cluster: application }
            typed_per_filter_config:
              rate_limit:
                "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
                stat_prefix: search
                token_bucket: { max_tokens: 20, tokens_per_fill: 20, fill_interval: 60s }
                filter_enabled: { runtime_key: search_limit_enabled, default_value: { numerator: 100 } }
                filter_enforced: { runtime_key: search_limit_enforced, default_value: { numerator: 100 } }

          # Pages for that pair alone. A cache in front of Envoy never sees the verdict, so `Vary` cannot help it:
          # it must keep neither the page nor the refusal.
          - match:
              prefix: /full-text/
              headers:
                - name: sailcheck-verdict
                  string_match: { prefix: 'confirmed;origin="https://example.com";service="ExampleBot"' }
            route: { cluster: application }
            response_headers_to_add:
              - header: { key: cache-control, value: "private, no-store" }
                append_action: OVERWRITE_IF_EXISTS_OR_ADD

          - match: { prefix: /full-text/ }
            direct_response: { status: 403 }
            response_headers_to_add:
              - header: { key: cache-control, value: no-store }

          - match: { prefix: / }
            route: { cluster: application }
