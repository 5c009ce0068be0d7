//! What a front end does with a request once it has the verdict.
//!
//! Whatever the verdict, it removes every header and trailer for which [`is_verdict_name`] holds, and
//! sets [`VERDICT_HEADER`]. Then it follows the [`Response`].

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use serde::Serialize;

use super::rules::{Target, redirect};
use super::verdict::{Finding, Refusal};
use crate::{Rule, RuleAction, Verdict};

/// The header that carries a verdict to the application.
pub const VERDICT_HEADER: &str = "sailcheck-verdict";

/// [`is_verdict_name`] as a regular expression for RE2, PCRE and JavaScript, which must ignore letter case.
pub const VERDICT_NAME_PATTERN: &str = "^[^a-z0-9]*s[^a-z0-9]*a[^a-z0-9]*i[^a-z0-9]*l[^a-z0-9]*c[^a-z0-9]*h[^a-z0-9]*e\
    [^a-z0-9]*c[^a-z0-9]*k[^a-z0-9]*v[^a-z0-9]*e[^a-z0-9]*r[^a-z0-9]*d[^a-z0-9]*i[^a-z0-9]*c[^a-z0-9]*t[^a-z0-9]*$";

/// Whether a header's name is ours once punctuation and letter case are ignored.
///
/// PHP and CGI turn punctuation into `_`, and so give the application such a header under our name.
pub fn is_verdict_name(name: &[u8]) -> bool {
    is_spelling_of(VERDICT_HEADER, name)
}

/// The header that names the rule of a granted request, so that a proxy can skip its caches without knowing the rules.
pub const GRANT_HEADER: &str = "sailcheck-grant";

/// The same as [`is_verdict_name`], for [`GRANT_HEADER`].
pub fn is_grant_name(name: &[u8]) -> bool {
    is_spelling_of(GRANT_HEADER, name)
}

#[inline]
fn is_spelling_of(header: &str, name: &[u8]) -> bool {
    fn letters(name: &[u8]) -> impl Iterator<Item = u8> {
        name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
    }
    // Most names are too short to hold all the letters. Each of our headers has one hyphen.
    name.len() >= header.len() - 1 && letters(name).eq(letters(header.as_bytes()))
}

/// What becomes of a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Response {
    /// It is passed on, and so is the application's response.
    Pass,
    /// It is passed on, past any cache. The application's response must never reach another visitor.
    Private {
        /// The headers to set on that response, in place of the application's.
        set: &'static [(&'static str, &'static str)],
        /// Those to remove from it, since some caches obey them before `Cache-Control`.
        remove: &'static [&'static str],
    },
    /// It is answered here.
    Reject {
        /// The status.
        status: u16,
        /// The headers, the verdict among them. Their names are in lower case.
        headers: Vec<(String, String)>,
        /// The rule's `message`, or else one line of plain text that gives the reason.
        body: String,
    },
}

/// The headers to set on a private response, in place of the application's.
pub const PRIVATE_HEADERS: &[(&str, &str)] = &[("cache-control", "private, no-store")];

/// The headers to remove from a private response. Some caches obey them before `Cache-Control`.
pub const CACHE_HEADERS: &[&str] = &[
    "cdn-cache-control",
    "cloudflare-cdn-cache-control",
    "netlify-cdn-cache-control",
    "vercel-cdn-cache-control",
    "akamai-cache-control",
    "edge-control",
    "surrogate-control",
    "x-accel-expires",
    "expires",
];

impl Verdict<'_> {
    /// The response to every request with this verdict, for a front end that keeps it.
    ///
    /// A redirect or a limit also needs [`Inquiry::own_header`](crate::Inquiry::own_header).
    /// [`Inquiry::response`](crate::Inquiry::response) has both.
    pub fn common_response(&self) -> Response {
        match self.status() {
            Some(status) => self.rejection(status),
            None if self.rule().is_some_and(|rule| rule.action() == RuleAction::Grant) => {
                Response::Private { set: PRIVATE_HEADERS, remove: CACHE_HEADERS }
            }
            None => Response::Pass,
        }
    }

    #[inline(never)]
    fn rejection(&self, status: u16) -> Response {
        let rule = self.rejecting_rule();
        let own: Vec<_> = rule.iter().flat_map(Rule::headers).collect();
        let header = self.header();
        let mut headers = Vec::from([("cache-control", "no-store")]);
        if own.iter().all(|&(name, _)| name != "content-type") {
            headers.push(("content-type", "text/plain; charset=utf-8"));
        }
        headers.push((VERDICT_HEADER, &header));
        let headers = headers.into_iter().chain(own).map(|(name, value)| (name.into(), value.into())).collect();
        Response::Reject { status, headers, body: rule.map_or_else(|| self.refutation(), |rule| self.refusal(rule)) }
    }

    pub(super) fn own_header(&self, target: &Target, wait_ms: u64) -> Option<(&'static str, String)> {
        match self.rejecting_rule()? {
            rule if rule.action() == RuleAction::Limit => Some(("retry-after", wait_ms.div_ceil(1000).to_string())),
            rule => Some(("location", redirect::location(rule.redirect()?, target))),
        }
    }

    /// The rule by which the request is rejected. `None` too where it is rejected as an impostor's.
    pub fn rejecting_rule(&self) -> Option<Rule<'_>> {
        self.rule().filter(|_| self.key().refusal == Some(Refusal::Rule))
    }

    /// A rule refuses genuine crawlers too, so its text calls nobody false.
    fn refusal(&self, rule: Rule<'_>) -> String {
        let named = self.service().filter(|service| !service.is_generic());
        let (name, rule_name) = (named.map_or("this client", |service| service.name()), rule.name());
        match (rule.message(), rule.action(), rule.redirect()) {
            (Some(message), ..) => format!("{}\n", message.trim_end_matches('\n')),
            (_, RuleAction::Limit, _) => {
                format!("Too many requests: this site limits {name}, by its rule \"{rule_name}\".\n")
            }
            (.., Some(_)) => format!("Redirected: this site sends {name} elsewhere, by its rule \"{rule_name}\".\n"),
            _ => format!("Refused: this site does not admit {name} here, by its rule \"{rule_name}\".\n"),
        }
    }

    fn refutation(&self) -> String {
        let (name, origin) = self.service().map_or(("", ""), |service| (service.name(), service.origin()));
        let grounds = match self.key().finding {
            Finding::AssumedExhaustive => "does not list your address for it",
            Finding::FailedVerification => "does not vouch for your address, in a list or in reverse DNS",
            _ => "states that it does not send from your address",
        };
        format!("Refused: this request claims to be {name}, but {origin} {grounds}.\n")
    }
}
