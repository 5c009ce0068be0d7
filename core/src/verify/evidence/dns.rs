//! The evidence of forward-confirmed reverse DNS.

use crate::verify::bundle::records::Span;
use crate::{DnsResult, Hosts, Service};

/// What DNS says of an address. Each is `None` where there are no host patterns, or DNS was not needed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dns {
    /// By the claimed service's patterns.
    pub(super) service: Option<DnsResult>,
    /// By those of all its operator's crawlers.
    pub(super) operator: Option<DnsResult>,
}

/// `hosts` is `None` where DNS was not asked, which counts as a failure.
#[inline(never)]
pub(crate) fn weigh(service: Service<'_>, hosts: Option<&Hosts>) -> Dns {
    let test = |patterns: Span| match hosts.filter(|hosts| hosts.is_answered()) {
        _ if patterns.is_empty() => None,
        Some(hosts) => Some(hosts.test(service.bundle.host_patterns_in(patterns))),
        None => Some(DnsResult::Fails),
    };
    Dns { service: test(service.record.host_patterns), operator: test(service.record.operator_host_patterns) }
}
