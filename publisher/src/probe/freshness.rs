//! HTTP freshness (RFC 9111), which should never outlast the document's own expiry (Section 5).

use alloc::{format, string::String, vec::Vec};

use sailcheck_core::{Document, Timestamp};
use sailcheck_holder::http_date;

use super::{Check, Finding};

const FRESHNESS: Check = Check { name: "freshness", section: Some("5") };

/// Both ends round to whole seconds, and the response takes time to arrive.
const TOLERANCE: i64 = 5;

/// The longest `max-age` that is advised, in seconds: consumers refresh no more often (Section 5).
const ADVISED_MAX_AGE: i64 = 1800;

/// The headers of a response that tell caches how long to keep it. Repeated ones are joined by a comma.
#[derive(Clone, Debug, Default)]
pub struct CacheHeaders {
    /// `Cache-Control`.
    pub cache_control: Option<Vec<u8>>,
    /// `Expires`.
    pub expires: Option<Vec<u8>>,
    /// `Date`.
    pub date: Option<Vec<u8>>,
    /// `Age`.
    pub age: Option<Vec<u8>>,
}

pub(super) fn check(headers: &CacheHeaders, document: &Document, now: Timestamp) -> Finding {
    let seconds_left = document.effective_expiry(now).seconds_since(now);
    let advised = format!("Send `Cache-Control: max-age={}`", seconds_left.min(ADVISED_MAX_AGE));
    let Some((lifetime, source)) = headers.lifetime(now) else {
        let message = "the response does not say how long it is fresh, so caches will guess";
        return FRESHNESS.warning(message, format_args!("{advised}."));
    };
    // `expires_after` restarts each time a copy is received. So compare it with the cache's whole lifetime, whatever
    // the response's age.
    let age = headers.age.as_deref().and_then(seconds).unwrap_or(0);
    let outlasts_relative = document.expires_after.as_ref().is_some_and(|after| lifetime > after.value);
    if outlasts_relative || lifetime - age > seconds_left + TOLERANCE {
        FRESHNESS.warning(
            format_args!("by {source}, caches may serve it for {lifetime} s, but it is in force for {seconds_left} s"),
            format_args!("{advised}, and no directive that allows longer."),
        )
    } else if lifetime == 0 {
        FRESHNESS.pass(format_args!("by {source}, caches ask the server each time"))
    } else {
        FRESHNESS.pass(format_args!("by {source}, caches may serve it for {lifetime} s, within its expiry"))
    }
}

impl CacheHeaders {
    /// The longest that a private or a shared cache may serve the response, and what says so.
    fn lifetime(&self, now: Timestamp) -> Option<(i64, String)> {
        if let Some(name) = ["no-store", "no-cache"].into_iter().find(|name| self.directive(name) == Some(b"")) {
            return Some((0, format!("`{name}`")));
        }
        // A value that is no number or date means stale (RFC 9111, Sections 4.2.1 and 5.3).
        let stated = |name| Some((seconds(self.directive(name)?).unwrap_or(0), name));
        let by_expires = || {
            let date = self.date.as_deref().and_then(http_date).unwrap_or(now);
            let expires = http_date(self.expires.as_deref()?);
            Some((expires.map_or(0, |expires| expires.seconds_since(date).max(0)), "Expires"))
        };
        let (fresh, name) = stated("max-age").or_else(by_expires).max(stated("s-maxage"))?;
        Some(match stated("stale-while-revalidate") {
            Some((stale @ 1.., other)) => (fresh + stale, format!("`{name}` and `{other}`")),
            _ => (fresh, format!("`{name}`")),
        })
    }

    /// The first argument that `Cache-Control` gives a directive. It is empty for a bare one.
    fn directive(&self, wanted: &str) -> Option<&[u8]> {
        self.cache_control.as_deref()?.split(|&byte| byte == b',').find_map(|directive| {
            let mut parts = directive.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
            parts.next()?.eq_ignore_ascii_case(wanted.as_bytes()).then(|| parts.next().unwrap_or_default())
        })
    }
}

fn seconds(value: &[u8]) -> Option<i64> {
    let digits = core::str::from_utf8(value).ok()?.trim().trim_matches('"');
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u32::MAX).into())
}
