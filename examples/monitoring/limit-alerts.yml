# Alerts for a site with rate limits. Load this file in addition to alerts.yml.

groups:
  - name: sailcheck-limits
    rules:
      - alert: SailcheckCountingAlone
        expr: |
          sum by (job) (increase(sailcheck_counts_total{store="fallback"}[5m]) or increase(sailcheck_count_fallbacks[5m])) > 0
        for: 15m
        annotations:
          summary: Redis or serve is failing, so each process enforces the rate limits by itself. The log says why.

      - alert: SailcheckSearchEngineLimited
        expr: |
          sum by (service, rule) (
            increase({__name__=~"sailcheck_statuses(_total)?", outcome="confirmed", category="search", status="429"}[1h])
          ) >= 10
        for: 6h
        annotations:
          summary: "{{ $labels.service }} keeps getting 429 from the rule {{ $labels.rule }}. After days of that, it drops pages."
