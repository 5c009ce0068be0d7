//! The JSON output of `check`: the explanation, plus the DNS and signature results.

use sailcheck_core::{Explanation, Hosts, RobotsRuling, Rule, SignatureReport};
use serde::Serialize;

/// Keys that do not apply are left out.
#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(flatten)]
    explanation: &'a Explanation<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
    /// The rule that would count the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    robots: Option<RobotsRuling<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dns: Option<Dns<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    signatures: Vec<Signature<'a>>,
}

#[derive(Serialize)]
struct Dns<'a> {
    answered: bool,
    names: Vec<Name<'a>>,
}

#[derive(Serialize)]
struct Name<'a> {
    name: &'a str,
    status: &'static str,
}

#[derive(Serialize)]
struct Signature<'a> {
    label: &'a str,
    status: &'static str,
    step: Option<&'static str>,
    message: Option<String>,
    base: Option<&'a str>,
}

impl<'a> Report<'a> {
    pub fn new(explanation: &'a Explanation<'a>, asks_dns: bool) -> Self {
        Self {
            explanation,
            shared: explanation.verdict.service().is_some_and(|service| service.is_shared()),
            limit: explanation.limits.first().map(Rule::name),
            robots: explanation.robots,
            dns: explanation.hosts.as_ref().filter(|_| asks_dns).map(Dns::from),
            signatures: explanation.signatures.iter().map(Signature::from).collect(),
        }
    }
}

impl<'a> From<&'a Hosts> for Dns<'a> {
    fn from(hosts: &'a Hosts) -> Self {
        let names = hosts.names().map(|(name, status)| Name { name, status: status.as_str() });
        Self { answered: hosts.is_answered(), names: names.collect() }
    }
}

impl<'a> From<&'a SignatureReport> for Signature<'a> {
    fn from(report: &'a SignatureReport) -> Self {
        Self {
            label: &report.label,
            status: report.status.as_str(),
            step: report.failure.as_ref().map(|failure| failure.step()),
            message: report.failure.as_ref().map(|failure| failure.message()),
            base: report.base.as_deref(),
        }
    }
}
