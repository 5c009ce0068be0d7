# Alerts for `sailcheck serve`, scraped as the job `sailcheck`, and for the Envoy filter.
# The counters of `serve` end in `_total`, and the filter's do not.

groups:
  - name: sailcheck-verdicts
    rules:
      # The crawler was confirmed at least 100 times in the previous day. In the last three hours it has sent at least
      # ten requests, and none was confirmed.
      - alert: SailcheckCrawlerNoLongerConfirmed
        expr: |
          sum by (service) (increase({__name__=~"sailcheck_requests(_total)?", outcome="confirmed"}[1d] offset 3h)) >= 100
          and sum by (service) (increase({__name__=~"sailcheck_requests(_total)?", outcome!="confirmed"}[3h])) >= 10
          unless sum by (service) (increase({__name__=~"sailcheck_requests(_total)?", outcome="confirmed"}[3h])) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.service }} is no longer confirmed. Check its sources, and the client's address."

      # At least 50 refutations in an hour, and at least five times the hourly mean of the previous day.
      - alert: SailcheckRefutationsJumped
        expr: |
          sum by (service) (increase({__name__=~"sailcheck_requests(_total)?", outcome="refuted"}[1h])) >= 50
          unless sum by (service) (rate({__name__=~"sailcheck_requests(_total)?", outcome="refuted"}[1h]))
            < 5 * sum by (service) (rate({__name__=~"sailcheck_requests(_total)?", outcome="refuted"}[1d] offset 1h))
        for: 15m
        annotations:
          summary: "Refutations of {{ $labels.service }} jumped: new impostors, or addresses that its list lacks."

      - alert: SailcheckDnsFailing
        expr: |
          sum by (job) (increase({__name__=~"sailcheck_dns_(results_total|lookups)", result="fails"}[1h])) >= 10
          unless sum by (job) (increase({__name__=~"sailcheck_dns_(results_total|lookups)", result!="fails"}[1h])) > 0
        for: 15m
        annotations:
          summary: Reverse DNS gives no answers, so it confirms nobody.

  - name: sailcheck-updates
    rules:
      - alert: SailcheckDown
        expr: up{job="sailcheck"} == 0
        for: 5m
        annotations:
          summary: Requests to /verify pass unchecked, and other front ends keep their last bundle.

      - alert: SailcheckNoBundle
        expr: sailcheck_ready == 0 or sailcheck_bundle_loaded == 0
        for: 15m
        annotations:
          summary: The filter has no bundle, so every request passes; or the first fetches of serve have not ended.

      - alert: SailcheckPollsFailing
        expr: sailcheck_seconds_since_good_poll > 900
        annotations:
          summary: The filter gets no new bundle, and its sources will expire.

      - alert: SailcheckSourceExpired
        expr: sailcheck_source_expiry_seconds <= 0 or sailcheck_lapsed_sources > 0
        for: 15m
        annotations:
          summary: '{{ or $labels.url "A source of the filter" }} has expired. `sailcheck status` says why.'

      - alert: SailcheckSourceFailing
        expr: sailcheck_source_failing == 1 and sailcheck_source_expiry_seconds > 0 unless sailcheck_source_doubted == 1
        for: 12h
        annotations:
          summary: "{{ $labels.url }} keeps failing, and will expire."

      - alert: SailcheckListHeldBack
        expr: sailcheck_source_doubted == 1
        for: 2h
        annotations:
          summary: "{{ $labels.url }} is very different from before, and will be taken after a day. Look at it."

      - alert: SailcheckFault
        expr: sailcheck_fault == 1
        for: 5m
        annotations:
          summary: "The {{ $labels.part }} has an error, so its last valid version is in use. The log says why."

      - alert: SailcheckFetchRefused
        expr: increase(sailcheck_fetch_failures_total{kind="policy"}[6h]) > 0
        annotations:
          summary: A source leads to a URL or an address that may not be fetched.
