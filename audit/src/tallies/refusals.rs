//! Genuine crawlers and link previews that the server refused.

use sailcheck_core::Outcome;

use super::paths::without_query;
use crate::judge::{Decision, OVER_LIMIT_STATUS, Request};
use crate::tally::Tally;

/// The statuses with which a server turns a client away. Other client errors, such as 404, are about the request.
/// nginx logs 444 where it closed the connection.
const REFUSALS: [u16; 8] = [401, 402, 403, 406, 418, 429, 444, 451];

const MAX_GROUPS: usize = 500;
const MAX_PATHS_OF_A_GROUP: usize = 100;

/// Whether the log shows that the request was turned away.
pub fn was_refused(decision: &Decision, status: Option<u16>) -> bool {
    if decision.is_logged {
        return decision.is_rejected;
    }
    status.is_some_and(|status| REFUSALS.contains(&status) || decision.status == Some(status))
}

/// Most link previews publish no addresses, so one that is not refuted counts as genuine.
pub fn is_genuine(decision: &Decision) -> bool {
    let is_preview = decision.crawler.category.as_deref() == Some("preview");
    decision.outcome == Outcome::Confirmed || (is_preview && decision.outcome != Outcome::Refuted)
}

/// What refusals are grouped by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    /// The index of the crawler.
    pub service: usize,
    /// The rule that rejects the request, if one does.
    pub rule: Option<String>,
    pub status: Option<u16>,
}

pub struct Refused {
    /// The first and the last time.
    pub times: Option<(i64, i64)>,
    pub paths: Tally<Vec<u8>>,
}

impl Default for Refused {
    fn default() -> Self {
        Self { times: None, paths: Tally::new(MAX_PATHS_OF_A_GROUP) }
    }
}

pub struct Refusals(pub Tally<Cause, Refused>);

impl Refusals {
    pub fn new() -> Self {
        Self(Tally::new(MAX_GROUPS))
    }

    /// `limit` is the enforced limit that counts the request.
    pub fn add(&mut self, service: usize, decision: &Decision, limit: Option<&str>, request: &Request<'_>) {
        let limit = limit.filter(|_| request.status == Some(OVER_LIMIT_STATUS));
        let rule = decision.rule.as_deref().filter(|_| decision.is_rejected).or(limit).map(String::from);
        self.0.add(&Cause { service, rule, status: request.status }, 1, |refused| {
            if let Some(time) = request.time {
                let (first, last) = refused.times.unwrap_or((time, time));
                refused.times = Some((first.min(time), last.max(time)));
            }
            if !request.target.is_empty() {
                refused.paths.add(without_query(request.target), 1, |()| {});
            }
        });
    }
}
