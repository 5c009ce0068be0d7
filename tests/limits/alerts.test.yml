# For `promtool test rules`.
rule_files: [../../examples/monitoring/limit-alerts.yml]
evaluation_interval: 5m

tests:
  - interval: 1m
    input_series:
      - { series: 'sailcheck_counts_total{job="alone",store="fallback"}', values: 0+1x500 }
      - { series: 'sailcheck_count_fallbacks{job="filter"}', values: 0+1x500 }
      - { series: 'sailcheck_counts_total{job="recovered",store="fallback"}', values: 0+1x60 60x440 }
      - { series: 'sailcheck_counts_total{job="recovered",store="redis"}', values: 0+1x500 }
      - {
          series: 'sailcheck_statuses_total{service="Slowed",outcome="confirmed",category="search",status="429"}',
          values: 0+1x500,
        }
      - {
          series: 'sailcheck_statuses{service="SlowedToo",outcome="confirmed",category="search",status="429"}',
          values: 0+1x500,
        }
      - {
          series: 'sailcheck_statuses_total{service="Impostor",outcome="refuted",category="search",status="429"}',
          values: 0+1x500,
        }
      - {
          series: 'sailcheck_statuses_total{service="Refused",outcome="confirmed",category="search",status="403"}',
          values: 0+1x500,
        }
      - {
          series: 'sailcheck_statuses_total{service="Seo",outcome="confirmed",category="seo",status="429"}',
          values: 0+1x500,
        }
    promql_expr_test:
      - expr: count by (alertname, service, job) (ALERTS{alertstate="firing"})
        eval_time: 8h
        exp_samples:
          - { labels: '{alertname="SailcheckCountingAlone",job="alone"}', value: 1 }
          - { labels: '{alertname="SailcheckCountingAlone",job="filter"}', value: 1 }
          - { labels: '{alertname="SailcheckSearchEngineLimited",service="Slowed"}', value: 1 }
          - { labels: '{alertname="SailcheckSearchEngineLimited",service="SlowedToo"}', value: 1 }
