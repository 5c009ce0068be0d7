//! What an audit found. Serialized, this is the JSON report, so its field names are public interface.

mod advice;
mod answers;
mod assemble;
mod logs;
mod robots;
mod rules;
mod services;
mod traffic;
mod warnings;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sailcheck_core::{Prefix, Timestamp};
use serde::{Serialize, Serializer};

use crate::counts::{Counts, OUTCOMES, Traffic};
use crate::dns::DnsReport;
use crate::filter::Filter;
use crate::tallies::{Answered, PathCount, RobotsReport, UnknownCrawler};
pub use advice::Advice;
pub use answers::{Effect, Share, ShareOf, sum_of_timelines};
pub use assemble::Findings;
pub use logs::{Log, SkippedLine};
pub use rules::RuleReport;
pub use traffic::Referral;
use traffic::{BusyNetwork, Refusal};
pub use warnings::Warning;

/// What an audit found. Write it as text or as a page, or serialize it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(crate) headline: String,
    /// Includes skipped lines. Empty lines, comments, directives and repeats are not counted.
    pub(crate) lines: u64,
    pub(crate) skipped: u64,
    /// The requests that the filter leaves out. They count nowhere below.
    pub(crate) filtered: u64,
    #[serde(flatten)]
    pub(crate) traffic: Traffic,
    /// The sum over all services.
    pub(crate) claims: Counts,
    /// The requests that enforce mode would reject if it were on for every service. Includes those over a rate limit.
    pub(crate) rejected: u64,
    /// The claims that the log shows as refused, by sailcheck or by anything else.
    pub(crate) refused: u64,
    /// Whether every verdict comes from a decision log. If so, `rejected` counts real rejections, not predicted ones.
    pub(crate) as_logged: bool,
    pub(crate) period: Option<Period>,
    pub(crate) peak: Option<Peak>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) advice: Vec<Advice>,
    /// Each list has the most frequent first, but the rules keep their order.
    pub(crate) categories: Vec<Category>,
    pub(crate) impostors: Impostors,
    pub(crate) rules: Vec<RuleReport>,
    /// What enforce mode would reject with no rule.
    pub(crate) rejected_as_refuted: Traffic,
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) services: Vec<ServiceReport>,
    /// What rules do with the bundle's scripts and unknown crawlers. Their traffic is in `unknown_crawlers`.
    #[serde(skip)]
    pub(crate) generic_services: Vec<ServiceReport>,
    /// `None` without a robots.txt.
    pub(crate) robots: Option<RobotsReport>,
    pub(crate) genuine_refused: Vec<Refusal>,
    pub(crate) referrals: Vec<Referral>,
    pub(crate) busy_networks: Vec<BusyNetwork>,
    pub(crate) rejected_user_agents: Vec<UserAgent>,
    pub(crate) unknown_crawlers: Vec<UnknownCrawler>,
    /// Senders that are no crawlers by their header, but name a host.
    #[serde(skip)]
    pub(crate) others_with_hosts: Vec<UnknownCrawler>,
    /// The traffic of all scripts and of all crawlers outside the catalogue, even if `unknown_crawlers` is cut short.
    pub(crate) unknown_traffic: Traffic,
    /// The first few of each log.
    pub(crate) skipped_lines: Vec<SkippedLine>,
    pub(crate) logs: Vec<Log>,
    /// The sources of the claimed services.
    pub(crate) sources: Vec<SourceReport>,
    /// `None` if DNS lookups were turned off.
    pub(crate) dns: Option<DnsReport>,
    /// Whether the counts of networks and headers are exact. Those of services always are.
    pub(crate) exact: bool,
    pub(crate) exact_paths: bool,
    /// Whether the limits were replayed in the order of the requests' times. If not, their counts are lower bounds.
    pub(crate) exact_limits: bool,
    #[serde(skip)]
    pub(crate) filter: Filter,
}

impl Report {
    /// A count over all services.
    fn sum(&self, count: impl Fn(&ServiceReport) -> u64) -> u64 {
        self.services.iter().map(count).sum()
    }

    /// A count over all services, scripts and unknown crawlers.
    fn sum_with_generic(&self, count: impl Fn(&ServiceReport) -> u64) -> u64 {
        self.services.iter().chain(&self.generic_services).map(count).sum()
    }

    /// Whether there is anything to say of claims, rules or robots.txt.
    pub(crate) fn has_findings(&self) -> bool {
        self.sum_with_generic(|service| service.counts.total()) > 0 || !self.offenders().is_empty()
    }
}

/// The time that the logs cover, and the columns of each service's `timeline`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Period {
    #[serde(serialize_with = "rfc3339")]
    pub first: Timestamp,
    #[serde(serialize_with = "rfc3339")]
    pub last: Timestamp,
    #[serde(serialize_with = "rfc3339")]
    pub timeline_start: Timestamp,
    pub timeline_seconds: i64,
    /// Requests dated far outside the period. They count everywhere except in the timelines.
    pub strays: u64,
}

/// The tallest column of a timeline.
#[derive(Clone, Copy, Serialize)]
pub struct Peak {
    #[serde(serialize_with = "rfc3339")]
    pub start: Timestamp,
    pub requests: u64,
    #[serde(skip)]
    pub column: usize,
}

#[derive(Default, Serialize)]
pub struct Category {
    pub category: Option<String>,
    /// Without impostors, and with the catalogue's crawlers that are not configured.
    #[serde(flatten)]
    pub traffic: Traffic,
    pub confirmed: u64,
}

/// Refuted claims, without those that are too old to tell.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Impostors {
    #[serde(flatten)]
    pub answered: Answered,
    pub network_count: u64,
    pub names: Vec<BorrowedName>,
    pub networks: Vec<ImpostorNetwork>,
    pub folders: Vec<PathCount>,
    pub paths: Vec<PathCount>,
    pub peak: Option<Peak>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BorrowedName {
    pub service: String,
    pub requests: u64,
    pub network_count: u64,
}

#[derive(Serialize)]
pub struct ImpostorNetwork {
    pub network: Prefix,
    pub requests: u64,
    pub services: Vec<String>,
}

/// One reason why claims are neither confirmed nor refuted.
#[derive(Serialize)]
pub struct Doubt {
    pub outcome: &'static str,
    /// The reason, worded to follow a colon in a sentence.
    pub why: &'static str,
    pub requests: u64,
    pub services: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceReport {
    pub origin: Option<String>,
    pub service: String,
    pub category: Option<String>,
    pub exhaustive: bool,
    /// Without impostors.
    #[serde(flatten)]
    pub own: Answered,
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(skip)]
    pub impostors: Answered,
    pub reasons: BTreeMap<String, u64>,
    #[serde(skip)]
    pub doubts: Vec<Doubt>,
    pub rejected: u64,
    /// The part of `rejected` that is over a limit.
    pub limited: u64,
    /// Its requests that robots.txt forbids, without impostors. `None` without a robots.txt.
    pub disallowed: Option<u64>,
    /// `own_rejected` is `rejected` without impostors. `rejected_and_refused` is the part of `rejected` that the log
    /// shows as refused.
    #[serde(skip)]
    pub own_rejected: u64,
    #[serde(skip)]
    pub rejected_and_refused: u64,
    /// Requests that only say they are "like" this service. They count under no outcome.
    pub mentions: u64,
    /// Requests that are much older than its sources or the lookups, and so may have been genuine.
    pub outdated: u64,
    /// Requests that are undecided because the log shows a load balancer, an anonymised address or a host name.
    pub proxied: u64,
    pub masked: u64,
    pub host_names: u64,
    /// Requests whose address the core does not trust.
    #[serde(skip)]
    pub addressless: u64,
    /// The part of `proxied` where a proxy is suspected only because no claim at all is confirmed.
    #[serde(skip)]
    pub doubted: u64,
    /// The number of networks that sent unconfirmed or refuted claims. `networks` has the busiest of them.
    pub network_count: u64,
    pub networks: Vec<Network>,
    pub folders: Vec<PathCount>,
    pub paths: Vec<PathCount>,
    pub peak: Option<Peak>,
    #[serde(serialize_with = "by_outcome")]
    pub timeline: Vec<Counts>,
}

#[derive(Serialize)]
pub struct Network {
    pub network: Prefix,
    pub refuted: u64,
    pub unconfirmed: u64,
    pub outdated: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UserAgent {
    pub user_agent: String,
    pub requests: u64,
    #[serde(skip)]
    pub by_rule: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceReport {
    pub url: String,
    #[serde(serialize_with = "optional_rfc3339")]
    pub received: Option<Timestamp>,
    #[serde(serialize_with = "optional_rfc3339")]
    pub modified: Option<Timestamp>,
    /// Days from the last request to `received` or `modified`, whichever is later. Negative if the request is later.
    pub days_after_log: Option<i64>,
}

/// The sum of some names' counts, and each name once, the most frequent first.
fn ranked(parts: Vec<(&str, u64)>) -> (u64, Vec<String>) {
    let mut sums = BTreeMap::<_, u64>::new();
    parts.into_iter().for_each(|(name, requests)| *sums.entry(name).or_default() += requests);
    let total = sums.values().sum();
    (total, busiest_first(sums, |&(_, requests)| requests).into_iter().map(|(name, _)| name.into()).collect())
}

/// Items without a request are left out.
fn busiest_first<T>(items: impl IntoIterator<Item = T>, requests: impl Fn(&T) -> u64) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().filter(|item| requests(item) > 0).collect();
    items.sort_by_key(|item| Reverse(requests(item)));
    items
}

fn rfc3339<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(time)
}

fn optional_rfc3339<S: Serializer>(time: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.to_string()).serialize(serializer)
}

/// One array for each outcome, which is far shorter than one object for each column.
fn by_outcome<S: Serializer>(columns: &[Counts], serializer: S) -> Result<S::Ok, S::Error> {
    let series = |index: usize| columns.iter().map(|counts| counts.each()[index]).collect::<Vec<_>>();
    serializer.collect_map(OUTCOMES.iter().enumerate().map(|(index, outcome)| (outcome.as_str(), series(index))))
}
