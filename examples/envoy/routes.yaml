# What a granted request may do. The rules in sailcheck.toml say which crawlers are granted, and on which paths.
# Envoy picks the route again once the filter has set the header.
resources:
  - "@type": type.googleapis.com/envoy.config.route.v3.RouteConfiguration
    name: site
    virtual_hosts:
      - name: site
        domains: ["*"]
        routes:
          # A granted request skips the routes below. The filter keeps its response out of caches.
          - match:
              prefix: /
              headers:
                - name: sailcheck-verdict
                  string_match: { contains: ';rule="full-text"' }
            route: { cluster: application }

          # Nobody else gets the full text. Servers read paths in many ways, so a `prefix` match is not enough. This
          # pattern matches the segment anywhere, in any letter case, and between escaped slashes. It also matches a
          # path in which a letter or a hyphen is escaped twice, because such a path could spell any page.
          - match:
              safe_regex: { regex: "(?i).*((/|2f|5c)full-text([/%;].*)?|%(25)+(2d|[46][1-9a-f]|[57][0-9a]).*)" }
            direct_response: { status: 403 }
            # A cache in front must not give this refusal to a crawler.
            response_headers_to_add:
              - header: { key: cache-control, value: no-store }

          # All requests without a grant share 20 searches a minute.
          - match:
              safe_regex: { regex: "(?i).*(/|2f|5c)search([/%;.].*)?" }
            route: { cluster: application }
            typed_per_filter_config:
              rate_limit:
                "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
                stat_prefix: search
                token_bucket: { max_tokens: 20, tokens_per_fill: 20, fill_interval: 60s }
                filter_enabled: { runtime_key: search_limit_enabled, default_value: { numerator: 100 } }
                filter_enforced: { runtime_key: search_limit_enforced, default_value: { numerator: 100 } }

          - match: { prefix: / }
            route: { cluster: application }
