//! The plug-in's counters and gauges in Envoy's statistics.
//!
//! A name is `sailcheck.<measure>.plugin.<name>` and then further pairs of label and value. Values
//! come from the plug-in's name, the bundle and fixed lists, never from a request.

use std::collections::BTreeMap;

use proxy_wasm::hostcalls;
use proxy_wasm::types::MetricType;
use sailcheck_core::{Bundle, DnsResult, Timestamp, Verdict};

pub struct Statistics {
    plugin: String,
    /// Envoy keeps an entry for every definition, so each name is defined once.
    defined: BTreeMap<String, u32>,
}

impl Statistics {
    pub fn new(plugin: &str) -> Self {
        Self { plugin: label(if plugin.is_empty() { "sailcheck" } else { plugin }), defined: BTreeMap::new() }
    }

    pub fn count_requests(&mut self, verdict: &Verdict<'_>, count: i64) {
        let outcome = pair("outcome", Some(verdict.outcome().as_str()));
        let service = pair("service", verdict.service().map(|service| service.name()));
        let category = pair("category", verdict.service().and_then(|service| service.category()));
        let rule = pair("rule", verdict.rule().map(|rule| rule.name()));
        let labels = format!("{outcome}{service}{category}{rule}");
        self.add("requests", &labels, count);
        if let Some(status) = verdict.status() {
            self.add("rejections", &labels, count);
            self.add("statuses", &format!("{labels}.status.{status}"), count);
        }
        if let Some(observed) = verdict.observed() {
            self.add("observed", &format!("{service}{}", pair("rule", Some(observed.name()))), count);
        }
    }

    /// Requests that this process counted alone, because `sailcheck serve` failed.
    pub fn count_fallbacks(&mut self, count: i64) {
        if count > 0 {
            self.add("count_fallbacks", "", count);
        }
    }

    pub fn count_lookup(&mut self, result: DnsResult) {
        self.add("dns_lookups", &[".result.", result.as_str()].concat(), 1);
    }

    /// Requests that needed DNS and went on without it.
    pub fn count_dns_misses(&mut self, result: &str, count: i64) {
        if count > 0 {
            self.add("dns_misses", &[".result.", result].concat(), count);
        }
    }

    pub fn count_poll(&mut self, good: bool) {
        self.add("polls", if good { ".result.good" } else { ".result.failed" }, 1);
    }

    pub fn show_poll_age(&mut self, seconds: i64) {
        self.set("seconds_since_good_poll", seconds);
    }

    pub fn show_sources(&mut self, bundle: Option<&Bundle>, now: Timestamp) {
        let next_expiry = bundle.and_then(|bundle| bundle.next_expiry(now));
        self.set("seconds_until_expiry", next_expiry.map_or(0, |expiry| expiry.seconds_since(now)));

        let sources = bundle.into_iter().flat_map(Bundle::sources);
        let lapsed = sources.filter(|source| !source.is_in_force(now));
        self.set("lapsed_sources", lapsed.count() as i64);
        self.set("bundle_loaded", bundle.is_some().into());
    }

    fn add(&mut self, measure: &str, labels: &str, count: i64) {
        if let Some(id) = self.define(MetricType::Counter, measure, labels) {
            let _ = hostcalls::increment_metric(id, count);
        }
    }

    fn set(&mut self, measure: &str, value: i64) {
        if let Some(id) = self.define(MetricType::Gauge, measure, "") {
            let _ = hostcalls::record_metric(id, value.try_into().unwrap_or(0));
        }
    }

    fn define(&mut self, kind: MetricType, measure: &str, labels: &str) -> Option<u32> {
        let name = ["sailcheck.", measure, ".plugin.", &self.plugin, labels].concat();
        if let Some(&id) = self.defined.get(&name) {
            return Some(id);
        }
        let id = hostcalls::define_metric(kind, &name).ok()?;
        self.defined.insert(name, id);
        Some(id)
    }
}

/// Nothing without a value.
fn pair(name: &str, value: Option<&str>) -> String {
    value.map(|value| format!(".{name}.{}", label(value))).unwrap_or_default()
}

/// Envoy splits names at dots, and its sinks give other punctuation a meaning.
fn label(text: &str) -> String {
    text.chars()
        .map(|character| if character.is_ascii_alphanumeric() || character == '-' { character } else { '_' })
        .collect()
}
