//! `/metrics`, for Prometheus.

use std::collections::BTreeMap;

use hyper::StatusCode;
use hyper::header::CONTENT_TYPE;
use prometheus::TextEncoder;
use prometheus::proto::{Counter, Gauge, LabelPair, Metric, MetricFamily, MetricType};
use sailcheck_core::Timestamp;
use sailcheck_holder::FailureKind;

use super::counts::{Counts, LABELS};
use super::limits::Limits;
use super::published::{Health, Part, Published};
use super::routes::{Answer, Routes, text, uncached};

/// Label names and their values.
type Labels<'a> = Vec<(&'a str, &'a str)>;

pub fn answer(routes: &Routes) -> Answer {
    let published = routes.published.load();
    let dropped = routes.log.iter().map(|log| (vec![], log.dropped()));
    let mut families = of_requests(&routes.counts);
    families.push(counter("log_dropped_lines_total", "Lines that the decision log could not take.", dropped));
    families.extend(of_limits(&routes.limits));
    families.extend(of_sources(&published, routes.clock.now()));
    families.extend(of_updates(&published));
    // The encoder refuses a family without a sample.
    families.retain(|family| !family.get_metric().is_empty());
    match TextEncoder::new().encode_to_string(&families) {
        Ok(metrics) => uncached().header(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8").body(metrics.into()),
        Err(error) => text(StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n")),
    }
}

fn of_requests(counts: &Counts) -> Vec<MetricFamily> {
    let counted = counts.verdicts();
    let numbers: Vec<_> = counted.iter().map(|(labels, _)| labels.status.map(|status| status.to_string())).collect();
    let [mut requests, mut rejections, mut statuses, mut observed] = [const { BTreeMap::<Labels<'_>, u64>::new() }; 4];
    for ((verdict, count), status) in counted.iter().zip(&numbers) {
        let values @ [_, service, ..] = verdict.values.each_ref().map(String::as_str);
        let labels = || LABELS.into_iter().zip(values);
        *requests.entry(labels().collect()).or_default() += count;
        if let Some(status) = status {
            *rejections.entry(labels().collect()).or_default() += count;
            *statuses.entry(labels().chain([("status", &**status)]).collect()).or_default() += count;
        }
        if let Some(rule) = &verdict.observed {
            *observed.entry(vec![("service", service), ("rule", rule)]).or_default() += count;
        }
    }
    vec![
        counter("requests_total", "Requests that /verify has judged.", requests),
        counter("rejections_total", "Requests that /verify has rejected.", rejections),
        counter("statuses_total", "Requests that /verify has rejected, by their status.", statuses),
        counter("observed_total", "Requests to /verify whose verdict names this rule as observed.", observed),
        counter(
            "dns_results_total",
            "Requests to /verify that needed reverse DNS, by what it said.",
            counts.dns_results().map(|(result, count)| (vec![("result", result.as_str())], count)),
        ),
    ]
}

fn of_limits(limits: &Limits) -> [MetricFamily; 2] {
    let counts = limits.tally().map(|(store, result, count)| (vec![("store", store), ("result", result)], count));
    let is_up = limits.is_redis_up().map(|is_up| (vec![], is_up.into()));
    [
        counter("counts_total", "Requests that a rate limit has counted, at /verify and /count.", counts),
        gauge("redis_up", "1 while Redis or Valkey counts, and 0 while this process counts alone.", is_up),
    ]
}

fn of_sources(Published { served, health }: &Published, now: Timestamp) -> Vec<MetricFamily> {
    let records = || health.sources.iter().map(|status| (status.url.as_str(), &status.record));
    let files = health.files.iter().map(|(url, is_doubted)| (url.as_str(), *is_doubted));
    // The bundle's expiry overrides the record's. A list that is in the bundle twice is reported once.
    let mut expiries = BTreeMap::new();
    expiries.extend(records().map(|(url, record)| (url, record.held().map(|held| held.expires))));
    expiries.extend(served.bundle.sources().map(|source| (source.url(), source.expires())));
    fn by_url<'a>(name: &str, help: &str, samples: impl Iterator<Item = (&'a str, i64)>) -> MetricFamily {
        gauge(name, help, samples.map(|(url, value)| (vec![("url", url)], value)))
    }
    vec![
        by_url(
            "source_expiry_seconds",
            "Seconds until the source's copy expires. Zero or less if it has, or if there is none.",
            expiries.into_iter().map(|(url, expires)| (url, expires.map_or(0, |expires| expires.seconds_since(now)))),
        ),
        by_url(
            "source_failing",
            "1 if the last fetch of the source failed, or its copy is left out of the bundle.",
            records().map(|(url, record)| (url, record.failure().is_some().into())),
        ),
        by_url(
            "source_doubted",
            "1 while a new copy of the list is held back.",
            records().map(|(url, record)| (url, record.is_doubted())).chain(files).map(|(url, is)| (url, is.into())),
        ),
        by_url(
            "source_age_seconds",
            "Seconds since the source's copy was fetched.",
            records().filter_map(|(url, record)| Some((url, now.seconds_since(record.held()?.received)))),
        ),
        by_url(
            "source_next_attempt_seconds",
            "Seconds until the source is due. Below zero if it is overdue.",
            records().map(|(url, record)| (url, record.due(now).seconds_since(now))),
        ),
    ]
}

fn of_updates(Published { served, health }: &Published) -> Vec<MetricFamily> {
    let Health { fetches, failures, faults, is_ready, .. } = health;
    let parts = [(Part::Config, "config"), (Part::State, "state"), (Part::Bundle, "bundle")];
    vec![
        counter("fetches_total", "Fetches that this process has ended.", [(vec![], *fetches)]),
        counter(
            "fetch_failures_total",
            "Fetches that failed, by kind.",
            FailureKind::ALL.map(|kind| (vec![("kind", kind.as_str())], *failures.get(&kind).unwrap_or(&0))),
        ),
        gauge(
            "fault",
            "1 while that part has an error, so that its last valid version is in use.",
            parts.map(|(part, name)| (vec![("part", name)], faults.contains_key(&part).into())),
        ),
        gauge("bundle_size_bytes", "The size of the bundle.", [(vec![], served.bytes.len() as i64)]),
        gauge("ready", "1 once the first round of fetches has ended.", [(vec![], (*is_ready).into())]),
        gauge("build_info", "The release.", [(vec![("version", env!("CARGO_PKG_VERSION"))], 1)]),
    ]
}

fn counter<'a>(name: &str, help: &str, samples: impl IntoIterator<Item = (Labels<'a>, u64)>) -> MetricFamily {
    let sample = |(labels, value)| {
        let (mut metric, mut counter) = (labelled(labels), Counter::default());
        counter.set_value(value as f64);
        metric.set_counter(counter);
        metric
    };
    family(name, help, MetricType::COUNTER, samples.into_iter().map(sample).collect())
}

fn gauge<'a>(name: &str, help: &str, samples: impl IntoIterator<Item = (Labels<'a>, i64)>) -> MetricFamily {
    let sample = |(labels, value)| {
        let (mut metric, mut gauge) = (labelled(labels), Gauge::default());
        gauge.set_value(value as f64);
        metric.set_gauge(gauge);
        metric
    };
    family(name, help, MetricType::GAUGE, samples.into_iter().map(sample).collect())
}

fn family(name: &str, help: &str, kind: MetricType, samples: Vec<Metric>) -> MetricFamily {
    let mut family = MetricFamily::default();
    family.set_name(format!("sailcheck_{name}"));
    family.set_help(help.into());
    family.set_field_type(kind);
    family.set_metric(samples);
    family
}

fn labelled(labels: Labels<'_>) -> Metric {
    let pair = |(name, value): (&str, &str)| {
        let mut pair = LabelPair::default();
        pair.set_name(name.into());
        pair.set_value(value.into());
        pair
    };
    Metric::from_label(labels.into_iter().map(pair).collect())
}
