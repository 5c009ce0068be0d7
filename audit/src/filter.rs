//! Which requests an audit is about.

use sailcheck_core::Timestamp;

/// A request counts only if it meets every condition that is set.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Keeps requests from this time on.
    pub since: Option<Timestamp>,
    /// Keeps requests before this time.
    pub until: Option<Timestamp>,
    /// Keeps requests for this host, ignoring letter case, port and a final dot.
    pub host: Option<String>,
    /// Keeps requests that name this crawler, ignoring letter case.
    pub service: Option<String>,
}

impl Filter {
    pub(crate) fn has_times(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }

    /// `time` is in seconds since the Unix epoch. The bounds are cut to whole seconds too.
    #[inline]
    pub(crate) fn keeps_time(&self, time: Option<i64>) -> bool {
        let is_before = |bound: Timestamp| time.map(|time| time < bound.millis().div_euclid(1000));
        self.since.is_none_or(|since| is_before(since) == Some(false))
            && self.until.is_none_or(|until| is_before(until) == Some(true))
    }

    pub(crate) fn keeps_host(&self, host: &[u8]) -> bool {
        self.host.as_ref().is_none_or(|wanted| bare_host(wanted.as_bytes()).eq_ignore_ascii_case(bare_host(host)))
    }

    #[inline]
    pub(crate) fn keeps_service(&self, name: Option<&str>) -> bool {
        self.service.as_ref().is_none_or(|wanted| name.is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    }
}

/// Without its port and a final dot.
fn bare_host(host: &[u8]) -> &[u8] {
    let colon = memchr::memrchr(b':', host).filter(|&colon| host[colon + 1..].iter().all(u8::is_ascii_digit));
    let host = &host[..colon.unwrap_or(host.len())];
    host.strip_suffix(b".").unwrap_or(host)
}
