//! From the tallies to the report.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sailcheck_core::Prefix;

use super::warnings::Context;
use super::{
    BorrowedName, Category, ImpostorNetwork, Impostors, Log, Network, Peak, Period, Report, ServiceReport,
    SourceReport, UserAgent, advice, busiest_first, logs, ranked, rules, services, traffic, warnings,
};
use crate::counts::Counts;
use crate::dns::DnsReport;
use crate::headers::Classifier;
use crate::judge::is_generic;
use crate::settings::Settings;
use crate::settle::source_date;
use crate::tallies::{Fetcher, NetworkCounts, ServiceTally, Tallies, UnknownCrawler};
use crate::tally::Tally;
use crate::timeline::Window;
use crate::trust::Trust;
use crate::words::{DAY, timestamp};

const NETWORKS_OF_A_SERVICE: usize = 10;
const NETWORKS_OF_IMPOSTORS: usize = 100;
const REJECTED_USER_AGENTS: usize = 20;
const UNKNOWN_CRAWLERS: usize = 1000;

/// All that an audit has found out.
pub struct Findings<'a> {
    pub tallies: Tallies<'a>,
    pub logs: Vec<Log>,
    pub trust: &'a Trust,
    pub dns: Option<DnsReport>,
    pub classifier: &'a Classifier<'a>,
    /// The origins of the operators that send visitors.
    pub referrers: &'a [String],
}

impl Report {
    pub(crate) fn new(findings: Findings<'_>, settings: &Settings) -> Self {
        let Findings { tallies, logs, trust, dns, classifier, referrers } = findings;
        let (bundle, decisions) = (tallies.bundle, &tallies.decisions);
        let exact = tallies.networks.is_exact() && tallies.rejected.is_exact() && tallies.crawlers.is_exact();
        let exact_paths = tallies.paths.is_exact();
        let window = tallies.timeline.into_window();
        let period = window.as_ref().map(Period::of);
        let [mut folders, mut paths] = tallies.paths.into_rankings();

        let mut services = Vec::new();
        for (index, (crawler, tally)) in tallies.services.iter().enumerate() {
            let mut service = ServiceReport::of(crawler, tally, decisions, dns.is_some());
            service.disallowed = tallies.robots.is_some().then_some(tally.disallowed);
            service.timeline = window.as_ref().map_or(Vec::new(), |window| window.series(index));
            service.folders = folders.take(Fetcher::Service(index));
            service.paths = paths.take(Fetcher::Service(index));
            service.peak = peak([&service], period.as_ref(), |counts| counts.total() - counts.refuted);
            services.push(service);
        }
        let (limits, exact_limits) = tallies.limits.finish();
        let by_index: Vec<_> = tallies.services.iter().collect();
        let (rules, rejected_as_refuted) = rules::rules(&by_index, decisions, &limits, bundle);
        for (group, replayed) in limits.iter().filter(|(group, _)| !rules[group.rule].observed) {
            services[group.service].add_limited(group, replayed.over.requests);
        }
        let rejected = services.iter().map(|service| service.rejected).sum();
        let refused = services.iter().map(|service| service.own.refused + service.impostors.refused).sum();
        let impostors = Impostors {
            folders: folders.take(Fetcher::Impostors),
            paths: paths.take(Fetcher::Impostors),
            peak: peak(&services, period.as_ref(), |counts| counts.impostors),
            ..impostors(&mut services, tallies.networks)
        };
        let genuine_refused = traffic::refusals(tallies.refusals, |index| services[index].service.clone());
        services.sort_by_cached_key(|service| (Reverse(service.counts.total()), service.service.clone()));
        let is_generic = |service: &ServiceReport| is_generic(service.origin.as_deref(), service.category.as_deref());
        let (generic_services, services): (Vec<_>, Vec<_>) = services.into_iter().partition(is_generic);
        let mut claims = Counts::default();
        services.iter().for_each(|service| claims += service.counts);

        let unknown_traffic = tallies.crawlers.generic_traffic;
        let (mut unknown_crawlers, mut others_with_hosts) = tallies.crawlers.into_report(classifier);
        others_with_hosts.retain(|sender| !sender.hosts.is_empty());
        let mut ranks = 0..;
        unknown_crawlers.retain(|crawler| crawler.in_catalogue || ranks.next() < Some(UNKNOWN_CRAWLERS));
        let rejected_user_agents = tallies.rejected.into_ranking().take(REJECTED_USER_AGENTS);

        let mut report = Self {
            headline: String::new(),
            lines: logs.iter().map(|log| log.lines).sum(),
            skipped: logs.iter().map(|log| log.skipped).sum(),
            filtered: logs.iter().map(|log| log.filtered).sum(),
            traffic: tallies.traffic,
            claims,
            rejected,
            refused,
            as_logged: !decisions.is_empty() && decisions.iter().all(|(decision, _)| decision.is_logged),
            peak: peak(&services, period.as_ref(), Counts::total),
            warnings: Vec::new(),
            advice: Vec::new(),
            categories: categories(&services, &unknown_crawlers),
            impostors,
            rules,
            rejected_as_refuted,
            doubts: services::merged(services.iter().flat_map(|service| &service.doubts)),
            genuine_refused,
            referrals: traffic::referrals(&services, &unknown_crawlers, referrers, &tallies.referred),
            busy_networks: traffic::busy_networks(tallies.visitors, bundle, trust),
            services,
            generic_services,
            robots: tallies.robots.map(|robots| robots.into_report()),
            rejected_user_agents: rejected_user_agents
                .map(|(user_agent, requests, by_rule)| UserAgent { user_agent, requests, by_rule })
                .collect(),
            unknown_crawlers,
            others_with_hosts,
            unknown_traffic,
            skipped_lines: logs::skipped_lines(&logs),
            logs,
            sources: sources(tallies.services.values(), period.as_ref()),
            period,
            dns,
            exact,
            exact_paths,
            exact_limits,
            filter: settings.filter.clone(),
        };
        report.warnings = warnings::about(&Context { report: &report, bundle, settings, trust });
        report.advice = advice::next_steps(&report, bundle, settings);
        report.headline = report.answer();
        report
    }
}

impl Period {
    fn of(window: &Window) -> Self {
        let [first, last, timeline_start] = [window.bulk.first, window.bulk.last, window.start()].map(timestamp);
        Self { first, last, timeline_start, timeline_seconds: window.width, strays: window.strays }
    }
}

/// Also gives each service its networks. The services are in the order of the tallies.
fn impostors(services: &mut [ServiceReport], networks: Tally<(usize, Prefix), NetworkCounts>) -> Impostors {
    let (mut borrowed, mut network_counts) = (Vec::new(), vec![0; services.len()]);
    for ((index, network), requests, NetworkCounts { refuted, outdated, impostors }) in networks.into_ranking() {
        let service = &mut services[index];
        service.network_count += 1;
        if service.networks.len() < NETWORKS_OF_A_SERVICE {
            service.networks.push(Network { network, refuted, unconfirmed: requests - refuted, outdated });
        }
        if impostors > 0 {
            network_counts[index] += 1;
            borrowed.push((network, index, impostors));
        }
    }
    borrowed.sort_unstable();
    let by_network = borrowed.chunk_by(|one, other| one.0 == other.0);
    let by_network = busiest_first(by_network, |names| names.iter().map(|(.., requests)| requests).sum());
    let networks = by_network.iter().take(NETWORKS_OF_IMPOSTORS).map(|names| {
        let parts = names.iter().map(|&(_, index, requests)| (&*services[index].service, requests));
        let (requests, services) = ranked(parts.collect());
        ImpostorNetwork { network: names[0].0, requests, services }
    });
    let names = services.iter().zip(network_counts).map(|(service, network_count)| BorrowedName {
        service: service.service.clone(),
        requests: service.counts.impostors,
        network_count,
    });
    let mut impostors = Impostors {
        network_count: by_network.len() as u64,
        names: busiest_first(names, |name| name.requests),
        networks: networks.collect(),
        ..Impostors::default()
    };
    services.iter().for_each(|service| impostors.answered += &service.impostors);
    impostors
}

fn categories(services: &[ServiceReport], crawlers: &[UnknownCrawler]) -> Vec<Category> {
    let configured = services.iter().map(|it| (&it.category, it.own.traffic, it.counts.confirmed));
    let unconfigured = crawlers.iter().filter(|it| it.in_catalogue).map(|it| (&it.category, it.traffic, 0));
    let mut categories = BTreeMap::new();
    for (name, traffic, confirmed) in configured.chain(unconfigured) {
        let sum = categories.entry(name).or_insert_with(|| Category { category: name.clone(), ..Category::default() });
        sum.traffic += traffic;
        sum.confirmed += confirmed;
    }
    busiest_first(categories.into_values(), |category| category.traffic.requests)
}

/// The first of the tallest columns in the services' summed timeline. `part` picks what to count.
fn peak<'s>(
    services: impl IntoIterator<Item = &'s ServiceReport>,
    period: Option<&Period>,
    part: fn(Counts) -> u64,
) -> Option<Peak> {
    let heights = super::sum_of_timelines(services).into_iter().map(part).enumerate();
    let (column, requests) = heights.filter(|&(_, height)| height > 0).min_by_key(|&(_, height)| Reverse(height))?;
    Some(Peak { start: period?.start_of(column), requests, column })
}

/// Each source of the claimed services once, by URL.
fn sources<'t>(claimed: impl Iterator<Item = &'t ServiceTally<'t>>, period: Option<&Period>) -> Vec<SourceReport> {
    let sources = claimed.filter_map(|tally| tally.service).flat_map(|service| service.sources());
    let by_url: BTreeMap<_, _> = sources.map(|source| (source.url(), source)).collect();
    let reports = by_url.into_iter().map(|(url, source)| {
        let distance = source_date(source).zip(period).map(|(date, period)| date.seconds_since(period.last));
        let days_after_log = distance.map(|seconds| seconds / DAY);
        SourceReport { url: url.into(), received: source.received(), modified: source.modified(), days_after_log }
    });
    reports.collect()
}
