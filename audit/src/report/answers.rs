//! The report's findings in words, which the text and the page share.

use sailcheck_core::{RuleAction, Timestamp};

use super::{Network, Peak, Period, Referral, Refusal, Report, ServiceReport, SourceReport};
use crate::counts::{Counts, Statuses, Traffic};
use crate::tallies::{PathCount, UnknownCrawler};
use crate::words::{self, DAY, counted, number, percent, size, some_of};

/// The rules that the first screen has room for.
const RULES_SHOWN: usize = 8;

/// A part of all requests.
pub struct Share<'r> {
    pub label: &'r str,
    pub of: ShareOf,
    pub traffic: Traffic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShareOf {
    Category { confirmed: u64 },
    Impostors,
    Others,
}

/// What one rule would do, or enforce mode without any.
pub struct Effect<'r> {
    pub name: &'r str,
    pub action: &'static str,
    pub traffic: Traffic,
    /// Which crawlers are affected most, and other notes on the count.
    pub remark: String,
}

impl Report {
    /// The headline. A warning that makes the counts worthless replaces it.
    pub(super) fn answer(&self) -> String {
        if let Some(warning) = self.warnings.iter().find(|warning| warning.is_decisive) {
            return format!("{}.", warning.title);
        }
        let (claims, impostors) = (self.claims.total(), self.impostors.answered.traffic.requests);
        let requests = counted(self.traffic.requests, "request");
        if claims == 0 {
            return format!("No configured crawler is named in {requests}.");
        }
        let crawlers = self.crawler_requests();
        let share = match self.as_logged && crawlers == self.traffic.requests || self.filter.service.is_some() {
            true => format!("{requests} named {}.", self.filter.service.as_deref().unwrap_or("a crawler")),
            false => format!("Crawlers sent {} of {requests}.", percent(crawlers, self.traffic.requests)),
        };
        match (impostors, crawlers - self.claims.confirmed) {
            (0, 0) => format!("{share} All are confirmed."),
            (0, open) => format!("{share} {} of those are not confirmed.", number(open)),
            (1, _) => format!("{share} One came from an impostor."),
            _ => format!("{share} {} came from impostors.", number(impostors)),
        }
    }

    /// All requests but those of "everyone else".
    fn crawler_requests(&self) -> u64 {
        let in_categories: u64 = self.categories.iter().map(|category| category.traffic.requests).sum();
        in_categories + self.claims.impostors + self.unknown_traffic.requests
    }

    /// What the filter keeps, if there is one.
    fn selection(&self) -> Option<String> {
        let filter = &self.filter;
        let conditions = [
            filter.service.as_ref().map(|name| format!("as {name}")),
            filter.host.as_ref().map(|host| format!("for {host}")),
            filter.since.map(|time| format!("since {}", words::minute(time))),
            filter.until.map(|time| format!("until {}", words::minute(time))),
        ];
        let conditions: Vec<_> = conditions.into_iter().flatten().collect();
        (!conditions.is_empty()).then(|| format!("{} {}", number(self.traffic.requests), conditions.join(" ")))
    }

    /// The logs by name, and their formats.
    pub(crate) fn subject(&self) -> String {
        let names: Vec<_> = self.logs.iter().map(|log| &log.name).collect();
        let mut formats: Vec<_> = self.logs.iter().flat_map(|log| log.formats.iter().copied()).collect();
        formats.sort_unstable();
        formats.dedup();
        let formats = if formats.is_empty() { String::new() } else { format!(" ({})", formats.join(", ")) };
        some_of(&names) + &formats
    }

    /// What was read, in a few short phrases.
    pub(crate) fn extent(&self) -> Vec<String> {
        let mut phrases = vec![format!("{}, {} skipped", counted(self.lines, "line"), number(self.skipped))];
        if let repeats @ 1.. = self.logs.iter().map(|log| log.repeats).sum() {
            phrases.push(format!("{} left out", counted(repeats, "subrequest")));
        }
        phrases.extend(self.selection());
        if let Some(period) = &self.period {
            phrases.push(format!("{} to {} UTC", words::minute(period.first), words::minute(period.last)));
            phrases
                .extend((period.strays > 0).then(|| format!("{} dated far outside", counted(period.strays, "line"))));
        }
        phrases
    }

    /// All requests, in parts that do not overlap.
    pub(crate) fn shares(&self) -> Vec<Share<'_>> {
        let categories = self.categories.iter().map(|it| Share {
            label: it.category.as_deref().unwrap_or("no category"),
            of: ShareOf::Category { confirmed: it.confirmed },
            traffic: it.traffic,
        });
        let mut shares: Vec<_> = categories.collect();
        shares.push(Share { label: "impostors", of: ShareOf::Impostors, traffic: self.impostors.answered.traffic });
        shares.push(Share { label: "other crawlers", of: ShareOf::Others, traffic: self.unknown_traffic });
        let traffic = self.traffic.without(shares.iter().map(|share| share.traffic).sum());
        shares.push(Share { label: "everyone else", of: ShareOf::Others, traffic });
        shares.retain(|share| share.traffic.requests > 0);
        shares
    }

    /// How many impostors there are and from where, or what it means that there are none.
    pub(crate) fn about_impostors(&self) -> String {
        let impostors = &self.impostors;
        let open = self.claims.unconfirmed + self.claims.indeterminate;
        let mut text = match (impostors.answered.traffic.requests, open) {
            (0, 0) => "None found.".into(),
            (0, _) => format!("None proven, but {} could not be verified.", counted(open, "claim")),
            (requests, _) => {
                let names = counted(impostors.names.len() as u64, "name");
                format!(
                    "{} under {names}, from {}.",
                    counted(requests, "request"),
                    self.networks(impostors.network_count)
                )
            }
        };
        if let outdated @ 1.. = self.claims.refuted - self.claims.impostors {
            text += &format!(" Left out as too old to tell: {}.", counted(outdated, "refuted claim"));
        }
        text
    }

    /// `12 networks`, which is a lower bound if some were forgotten.
    pub(crate) fn networks(&self, count: u64) -> String {
        format!("{}{}", if self.exact { "" } else { "at least " }, counted(count, "network"))
    }

    /// What the impostors' networks after the first few come to. `None` if there are no more.
    pub(crate) fn other_networks(&self, shown: usize) -> Option<String> {
        let impostors = &self.impostors;
        let more = impostors.network_count.checked_sub(shown as u64).filter(|&more| more > 0)?;
        let requests = impostors.answered.traffic.requests
            - impostors.networks.iter().take(shown).map(|it| it.requests).sum::<u64>();
        Some(format!("{} with {}", self.networks(more), counted(requests, "request")))
    }

    /// The rows of the first screen, and the rows that do not fit. The first screen has the busiest rules in their
    /// configured order, then the requests that are rejected without a rule.
    pub(crate) fn effects(&self) -> (Vec<Effect<'_>>, Vec<Effect<'_>>) {
        let (all, rejected) = (self.claims.refuted, self.rejected_as_refuted.requests);
        let under_rules: u64 = self.rules.iter().map(|rule| rule.refuted).sum();
        let passed = if self.as_logged { "let pass" } else { "exempt" };
        let others = [(under_rules, "under a rule"), (all.saturating_sub(under_rules + rejected), passed)];
        let others = others.into_iter().filter(|&(count, _)| count > 0);
        let others: Vec<_> = others.map(|(count, what)| format!("{} {what}", number(count))).collect();
        let name = if all == self.claims.impostors { "impostors" } else { "refuted claims" };
        let remark = match &others[..] {
            [] => "needs no rule".into(),
            _ => format!("{} minus {}", number(all), others.join(" and ")),
        };
        let refuted = Effect { name, action: RuleAction::Reject.as_str(), traffic: self.rejected_as_refuted, remark };
        let mut rules: Vec<_> = self.rules.iter().map(|rule| rule.effect(self.as_logged)).enumerate().collect();
        rules.sort_by_key(|(_, effect)| std::cmp::Reverse(effect.traffic.requests));
        let others = rules.split_off(rules.len().min(RULES_SHOWN));
        rules.sort_by_key(|&(index, _)| index);
        let shown = rules.into_iter().map(|(_, effect)| effect).chain([refuted]);
        (shown.collect(), others.into_iter().map(|(_, effect)| effect).collect())
    }

    pub(crate) fn rules_title(&self) -> &'static str {
        if self.as_logged { "What each rule did" } else { "What each rule would do" }
    }

    /// The start of a sentence about `rejected`.
    pub(crate) fn rejecting(&self) -> &'static str {
        if self.as_logged { "sailcheck rejected" } else { "Enforce mode would reject" }
    }

    pub(crate) fn rejected_title(&self) -> &'static str {
        if self.as_logged { "What was rejected most" } else { "What enforce mode would reject most" }
    }

    /// What enforce mode would do, beside what the server did.
    pub(crate) fn enforcement(&self) -> String {
        let mut text = match self.rejected {
            0 => format!("{} nothing.", self.rejecting()),
            rejected => {
                let (count, share) = (counted(rejected, "request"), percent(rejected, self.traffic.requests));
                format!("{} {count}, {share} of all.", self.rejecting())
            }
        };
        if self.as_logged {
            return text;
        }
        if self.claims.refuted > self.claims.impostors {
            text += " Some of them may be genuine: see the warning.";
        }
        let agreed = self.sum_with_generic(|service| service.rejected_and_refused);
        text + &match (agreed, self.refused - agreed) {
            (0, 0) if self.rejected == 0 || !self.has_statuses() => String::new(),
            (0, 0) => " The server refused none.".into(),
            (_, 0) => format!(" The server refused {} of them.", number(agreed)),
            (_, others) if self.rejected == 0 => format!(" The server refused {}.", counted(others, "claim")),
            (0, others) => format!(" The server refused none of them, but {}.", counted(others, "other claim")),
            (_, others) => {
                format!(" The server refused {} of them, and {}.", number(agreed), counted(others, "other claim"))
            }
        }
    }

    /// Whether the log shows the status of any claim.
    pub(crate) fn has_statuses(&self) -> bool {
        self.sum_with_generic(|it| (it.own.statuses.0.len() + it.impostors.statuses.0.len()) as u64) > 0
    }

    /// The operators that are known to send visitors. Empty if the log or the filter could not show a visit.
    pub(crate) fn shown_referrals(&self) -> Vec<&Referral> {
        let could_show = self.filter.service.is_none() && self.logs.iter().any(|log| log.has_referrers);
        let shows_any = self.referrals.iter().any(|referral| referral.visits > 0);
        self.referrals.iter().filter(|referral| referral.has_products && (could_show || shows_any)).collect()
    }

    /// A sentence about a network that sent much of the log, if there is one.
    pub(crate) fn about_busiest_network(&self) -> Option<String> {
        let busiest = self.busy_networks.first().filter(|it| it.traffic.requests * 10 >= self.traffic.requests)?;
        let share = percent(busiest.traffic.requests, self.traffic.requests);
        Some(format!("{share} of all requests come from {}, and name no crawler.", busiest.network))
    }

    /// When crawlers were busiest, and when impostors were.
    pub(crate) fn bursts(&self) -> Vec<String> {
        let Some(period) = self.period.as_ref().filter(|period| period.start_of(1) <= period.last) else {
            return Vec::new();
        };
        let burst = |who: &str, peak: Option<Peak>, part: fn(Counts) -> u64| {
            let peak = peak?;
            let at_peak = |service: &&ServiceReport| part(service.timeline[peak.column]);
            let leader = self.services.iter().rev().max_by_key(at_peak)?;
            let share = percent(at_peak(&leader), peak.requests);
            Some(format!("{who} peaked at {}, {share} as {}.", period.describe_peak(peak), leader.service))
        };
        let of_impostors = burst("Impostors", self.impostors.peak, |counts| counts.impostors);
        burst("Crawlers", self.peak, Counts::total).into_iter().chain(of_impostors).collect()
    }

    /// The claimed services, ordered by their requests without impostors.
    pub(crate) fn busiest(&self) -> Vec<&ServiceReport> {
        let mut services: Vec<_> = self.services.iter().filter(|service| service.counts.total() > 0).collect();
        services.sort_by_key(|service| std::cmp::Reverse(service.own.traffic.requests));
        services
    }

    /// The footnotes of the report.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let mentions @ 1.. = self.services.iter().map(|service| service.mentions).sum() {
            let mentions = counted(mentions, "request");
            notes.push(format!("Not counted as claims: {mentions} whose User-Agent only says \"like\" a crawler."));
        }
        if !self.exact_limits {
            notes.push("The logs are long and out of order, so the counts for rate limits are lower bounds.".into());
        }
        notes.push(match self.dns {
            _ if self.as_logged => {
                return notes.into_iter().chain(["The verdicts are those of the log.".into()]).collect();
            }
            Some(dns) => {
                format!("Lookups in reverse DNS: {}, of which {} failed.", number(dns.addresses), number(dns.failed))
            }
            None => "Reverse DNS was not asked.".into(),
        });
        let farthest = self.sources.iter().max_by_key(|source| source.days_after_log.map(i64::abs));
        notes.extend(
            farthest.and_then(SourceReport::distance).map(|distance| format!("The lists date from {distance}.")),
        );
        let exact_paths = self.exact_paths && self.robots.as_ref().is_none_or(|robots| robots.exact);
        let inexact = match (self.exact, exact_paths) {
            (true, true) => return notes,
            (true, false) => "paths",
            (false, _) => "networks, headers or paths",
        };
        notes.push(format!("There were too many {inexact} to keep, so their counts are lower bounds."));
        notes
    }
}

pub fn sum_of_timelines<'s>(services: impl IntoIterator<Item = &'s ServiceReport>) -> Vec<Counts> {
    let mut sum = Vec::new();
    for service in services {
        sum.resize(service.timeline.len(), Counts::default());
        sum.iter_mut().zip(&service.timeline).for_each(|(sum, &counts)| *sum += counts);
    }
    sum
}

impl UnknownCrawler {
    /// The site's rules that match this crawler, or else the selector that a rule would need.
    pub fn about_rules(&self) -> Option<String> {
        match &self.rules[..] {
            [] => self.selector.as_ref().map(|selector| format!("none; use `{selector}`")),
            rules => Some(rules.join(", ")),
        }
    }
}

impl Refusal {
    /// `403 by the rule no-training`
    pub fn cause(&self) -> String {
        let status = self.status.map_or("refused".into(), |status| status.to_string());
        match &self.rule {
            Some(rule) => format!("{status} by the rule {rule}"),
            None => format!("{status}, by none of today's rules"),
        }
    }

    /// `2026-12-01 09:30 to 2026-12-01 10:00 UTC`. Empty without a time.
    pub fn times(&self) -> String {
        match self.first.map(words::minute).zip(self.last.map(words::minute)) {
            Some((first, last)) if first == last => format!("{first} UTC"),
            Some((first, last)) => format!("{first} to {last} UTC"),
            None => String::new(),
        }
    }
}

impl Referral {
    pub const NOTE: &str = "Visits are a lower bound, since apps often send no referrer.";

    pub fn operator(&self) -> &str {
        self.origin.trim_start_matches("https://")
    }

    /// How many requests its crawlers made for each visit.
    pub fn ratio(&self) -> String {
        match self.traffic.requests as f64 / self.visits as f64 {
            _ if self.visits == 0 || self.traffic.requests == 0 => "–".into(),
            ..0.1 => "<0.1".into(),
            ratio @ ..10.0 => format!("{ratio:.1}"),
            ratio => number(ratio.round() as u64),
        }
    }
}

impl Statuses {
    /// Each status with its requests, the most frequent first.
    pub fn ranked(&self) -> Vec<(u16, u64)> {
        super::busiest_first(self.0.iter().map(|(&status, &requests)| (status, requests)), |&(_, requests)| requests)
    }
}

impl Traffic {
    /// The bytes as text, such as a number of MB. With no requests, no size is shown.
    pub fn size(self) -> String {
        size(self.bytes.filter(|_| self.requests > 0))
    }
}

impl Period {
    pub fn start_of(&self, column: usize) -> Timestamp {
        self.timeline_start.plus_seconds(column as i64 * self.timeline_seconds)
    }

    /// `hour`, or `5 minutes`
    pub fn interval(&self) -> String {
        let interval = words::duration(self.timeline_seconds);
        interval.strip_prefix("1 ").unwrap_or(&interval).into()
    }

    /// `300 requests in the hour from 2026-12-01 10:00 UTC`
    pub fn describe_peak(&self, peak: Peak) -> String {
        format!(
            "{} in the {} from {} UTC",
            counted(peak.requests, "request"),
            self.interval(),
            words::minute(peak.start)
        )
    }
}

impl ServiceReport {
    /// The main fault of the log that leaves some of this service's claims undecided.
    pub fn caveat(&self) -> Option<String> {
        let caveats = [
            (self.outdated, "too old to tell"),
            (self.host_names, "from a host name"),
            (self.masked, "anonymised"),
            (self.proxied, "through a proxy"),
        ];
        let (requests, caveat) = caveats.into_iter().max_by_key(|&(requests, _)| requests)?;
        (requests > 0).then(|| format!("{} {caveat}", number(requests)))
    }

    /// The most requested folders and top-level paths, the most frequent first.
    pub fn destinations(&self) -> Vec<&PathCount> {
        let is_in_folder = |path: &str| path.get(1..).is_some_and(|rest| rest.contains('/'));
        let mut all: Vec<_> =
            self.folders.iter().chain(self.paths.iter().filter(|it| !is_in_folder(&it.path))).collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.requests));
        all
    }
}

impl Network {
    pub fn requests(&self) -> u64 {
        self.refuted + self.unconfirmed
    }

    /// How many of the network's requests are too old to judge.
    pub fn caveat(&self) -> Option<String> {
        match self.outdated {
            0 => None,
            all if all == self.requests() => Some("too old to tell".into()),
            some => Some(format!("{} too old to tell", number(some))),
        }
    }
}

impl SourceReport {
    /// How long before or after the last request the source is dated.
    pub fn distance(&self) -> Option<String> {
        self.days_after_log.map(|days| match days {
            0 => "within a day of the last request".into(),
            1.. => format!("{} after the last request", words::duration(days * DAY)),
            _ => format!("{} before the last request", words::duration(-days * DAY)),
        })
    }
}
