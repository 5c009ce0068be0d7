//! What a reader must know before trusting the counts.

mod addresses;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use sailcheck_core::{Bundle, Reason, Rule, SourceKind, Timestamp};
use serde::Serialize;

use super::{Advice, Log, Report, ServiceReport};
use crate::dns::MAX_LOOKUPS;
use crate::formats::Format;
use crate::settings::Settings;
use crate::settle::{MAX_DISTANCE, source_date};
use crate::trust::Trust;
use crate::words::{self, counted, number, percent, some_of};

/// No warning for up to one skipped line in this many: those are usually the server's other messages.
const SKIPPED_SHARE: u64 = 20;

/// No warning for up to one failed lookup in this many: other people's name servers fail that often.
const FAILED_SHARE: u64 = 4;

const LOG_TIME: &str = "Have the server log the time with its zone. For custom JSON, use `--time-field`.";

const LOG_TARGET: &str = "Have the server log the host first: use `vhost_combined` in Apache, or start nginx's \
    `log_format` with `$host`. For custom JSON, use `--host-field` and `--path-field`.";

/// The setting with which each server logs the header, where it does not by default.
const LOGGING_USER_AGENT: [(Format, &str, &str); 2] = [
    (Format::Traefik, "Start Traefik with:", "--accesslog.fields.headers.names.User-Agent=keep"),
    (Format::Haproxy, "Add this to HAProxy's frontend:", "capture request header User-Agent len 512"),
];

#[derive(Serialize)]
pub struct Warning {
    pub code: &'static str,
    /// One short sentence that can stand alone.
    pub title: String,
    pub message: String,
    /// At least one step to take.
    pub advice: Vec<Advice>,
    /// Whether it makes the counts worthless, and so is the headline.
    #[serde(skip)]
    pub is_decisive: bool,
}

pub struct Context<'c> {
    pub report: &'c Report,
    pub bundle: &'c Bundle,
    pub settings: &'c Settings,
    pub trust: &'c Trust,
}

impl Warning {
    fn new(code: &'static str, title: impl Into<String>, message: impl Into<String>, step: Advice) -> Self {
        Self { code, title: title.into(), message: message.into(), advice: vec![step], is_decisive: false }
    }

    fn decisive_if(self, is_decisive: bool) -> Self {
        Self { is_decisive, ..self }
    }
}

pub fn about(context: &Context<'_>) -> Vec<Warning> {
    let report = context.report;
    let checks = [
        cut_short(report),
        no_requests(report),
        skipped_lines(report),
        no_user_agent(report),
        filter_lacks_field(report),
        no_match(report),
        addresses::masked(context),
        addresses::host_names(context),
        addresses::proxy(context),
        forwarded_for(report),
        passed_over(context),
        robots_not_judged(report),
        no_bundle(context).or_else(|| missing_sources(context)),
        no_dns(report),
        old_log(context),
        old_sources(context),
        no_times(report),
    ];
    checks.into_iter().flatten().collect()
}

fn cut_short(report: &Report) -> Option<Warning> {
    let failures = report.logs.iter().filter_map(|log| Some(format!("{} ({})", log.name, log.failure.as_ref()?)));
    let message = format!("Reading failed in {}. The lines before that are counted.", listed(failures)?);
    let step = Advice::say("copy-again", "Copy the file again, or wait until it is completely written.");
    Some(Warning::new("cut-short", "A log could not be read to its end", message, step).decisive_if(report.lines == 0))
}

fn no_requests(report: &Report) -> Option<Warning> {
    let is_all = readable(report) == 0;
    let (title, message, step) = match logs_where(report, Log::is_unreadable) {
        Some(logs) => {
            let reason = report.logs.iter().find(|log| log.is_unreadable())?.commonest_reason()?;
            let title = if is_all { "No line could be read" } else { "A log could not be read" };
            (title, format!("Every line of {logs} is skipped, mostly because {reason}."), describe_format())
        }
        None if is_all => (
            "The log holds no request",
            "There is nothing to report about crawlers.".into(),
            Advice::say("other-log", "Run the audit on the server's current access log."),
        ),
        None => return None,
    };
    Some(Warning::new("no-requests", title, message, step).decisive_if(is_all))
}

fn skipped_lines(report: &Report) -> Option<Warning> {
    let is_many = |skipped: u64, lines: u64| skipped * SKIPPED_SHARE > lines;
    let worst = report.logs.iter().min_by_key(|log| Reverse(log.skipped))?;
    if readable(report) == 0 || !is_many(report.skipped, report.lines) {
        return None;
    }
    let title = format!("{} of the lines could not be read", percent(report.skipped, report.lines));
    let (read, all, name) = (number(readable(report)), counted(report.lines, "line"), &worst.name);
    let message = format!(
        "The counts cover {read} of {all}. Most of the others are in {name}, where a line is skipped because {}.",
        worst.commonest_reason()?
    );
    Some(
        Warning::new("skipped-lines", title, message, describe_format()).decisive_if(report.skipped * 2 > report.lines),
    )
}

fn no_user_agent(report: &Report) -> Option<Warning> {
    let lacking = || report.logs.iter().filter(|log| log.without_user_agent() > 0);
    let (logs, requests) = (listed(lacking().map(|log| &log.name))?, lacking().map(Log::without_user_agent).sum());
    // Some formats leave the field out for a request that had no such header.
    if requests * SKIPPED_SHARE <= readable(report) && lacking().all(|log| log.without_user_agent() < log.lines) {
        return None;
    }
    let message = format!(
        "User-Agent is missing from {} in {logs}. Crawlers cannot be recognised without it.",
        counted(requests, "request")
    );
    let mut text = String::from("Have the server log that header.");
    if lacking().any(|log| log.has(Format::Json)) {
        text += " If it already does, name the field with `--user-agent-field`.";
    }
    let mut warning =
        Warning::new("no-user-agent", "The log has no User-Agent", message, Advice::say("log-user-agent", text));
    let known = LOGGING_USER_AGENT.iter().filter(|(format, ..)| lacking().any(|log| log.has(*format)));
    let known: Vec<_> = known.map(|(_, text, setting)| Advice::on_server("log-user-agent", text, setting)).collect();
    if !known.is_empty() {
        warning.advice = known;
    }
    Some(warning.decisive_if(requests * 2 > readable(report) && report.claims.total() == 0))
}

fn filter_lacks_field(report: &Report) -> Option<Warning> {
    let sum = |count: fn(&Log) -> u64| report.logs.iter().map(count).sum::<u64>();
    let (code, field, requests, step) = match (sum(|log| log.without_host), sum(|log| log.without_time)) {
        (0, 0) => return None,
        (0, requests) => ("no-times", "time", requests, Advice::say("log-time", LOG_TIME)),
        (requests, _) => {
            let text = "Leave out `--host`, or have the server log the host first, as Apache's `vhost_combined` does.";
            ("no-hosts", "host", requests, Advice::say("log-host", text))
        }
    };
    let message = format!("The filter needs that field, so it leaves out {}.", counted(requests, "request"));
    let warning = Warning::new(code, format!("Lines of the log have no {field}"), message, step);
    (requests * SKIPPED_SHARE > readable(report)).then(|| warning.decisive_if(report.traffic.requests == 0))
}

fn passed_over(&Context { report, bundle, .. }: &Context<'_>) -> Option<Warning> {
    let rules: Vec<_> = bundle.rules().filter(|rule| report.rules[rule.index()].passed_over > 0).collect();
    let field = match (rules.iter().any(Rule::needs_host), rules.iter().any(Rule::needs_path)) {
        (true, false) => "host",
        (false, true) => "path",
        _ => "host or the path",
    };
    let names = listed(rules.iter().map(Rule::name))?;
    let message = format!(
        "Lines of the log lack the {field} that these rules need: {names}. The rules cannot match those lines, so \
         enforce mode may behave differently from this report."
    );
    Some(Warning::new("passed-over", "Some rules could not be checked", message, Advice::say("log-host", LOG_TARGET)))
}

fn robots_not_judged(report: &Report) -> Option<Warning> {
    let robots = report.robots.as_ref()?;
    let judged: u64 = robots.crawlers.iter().map(|conduct| conduct.requests).sum();
    let message = format!(
        "The path, or the robots.txt of the host, is not known for {} from crawlers.",
        counted(robots.not_judged, "request")
    );
    let step = Advice::say("robots-file", "If the log covers one site, pass its robots.txt with `--robots`.");
    (robots.not_judged * SKIPPED_SHARE > judged)
        .then(|| Warning::new("no-robots", "Some requests were not compared with robots.txt", message, step))
}

fn no_match(report: &Report) -> Option<Warning> {
    let lacking: u64 = report.logs.iter().map(|log| log.without_host + log.without_time).sum();
    let message = format!("The filter leaves out all {}.", counted(report.filtered, "request"));
    let step =
        Advice::say("no-filter", "Run the audit without the filter, to see which times and crawlers the log has.");
    (report.traffic.requests == 0 && report.filtered > lacking)
        .then(|| Warning::new("no-match", "No request matches the filter", message, step).decisive_if(true))
}

fn no_bundle(&Context { report, settings, .. }: &Context<'_>) -> Option<Warning> {
    let message = "Crawlers are counted by the names in the built-in catalogue, and nothing was fetched. `sailcheck \
        init` writes a configuration for your rules. `sailcheck sync` fetches the operators' address lists, which tell \
        genuine crawlers from impostors.";
    let step = Advice::run("sync", "Run this, and then the audit again:", settings.commands.sync.clone());
    (settings.lacks_bundle && !report.as_logged)
        .then(|| Warning::new("no-bundle", "There is no bundle yet, so impostors cannot be found", message, step))
}

fn forwarded_for(report: &Report) -> Option<Warning> {
    let logs = logs_where(report, |log| log.has(Format::Envoy))?;
    let message = format!(
        "In {logs}, the only address is X-Forwarded-For, read from its end. Clients can forge it, unless Envoy runs \
         with `use_remote_address: true` or only your own proxy can reach it."
    );
    let step = Advice::say("log-peer", "Check that setting, or log the peer as the Envoy example of sailcheck does.");
    Some(Warning::new("forwarded-for", "Envoy's default format does not log the peer", message, step))
}

fn missing_sources(&Context { report, settings, .. }: &Context<'_>) -> Option<Warning> {
    let lacks = |service: &&ServiceReport| {
        [Reason::NoDocument, Reason::Expired].into_iter().any(|reason| with_reason(service, reason) > 0)
    };
    let services = listed(report.services.iter().filter(lacks).map(|service| &service.service))?;
    let message = format!("Without a usable copy, claims of {services} are indeterminate.");
    Some(Warning::new("missing-sources", "The bundle lacks a document or a list", message, sync(settings)))
}

fn no_dns(report: &Report) -> Option<Warning> {
    let dns = report.dns?;
    let (finding, step) = match (dns.failed * FAILED_SHARE > dns.addresses, dns.complete) {
        (true, _) => {
            let (failed, all) = (number(dns.failed), counted(dns.addresses, "lookup"));
            (
                format!("{failed} of {all} got no answer."),
                "Check the network, or name another DNS server with `--resolver`.",
            )
        }
        (false, false) => (
            format!("Only the first {} addresses were looked up.", number(MAX_LOOKUPS as u64)),
            "Audit a shorter time, with `--since` and `--until`.",
        ),
        (false, true) => return None,
    };
    let message = format!("{finding} Without an answer, DNS neither confirms a claim nor refutes it.");
    Some(Warning::new("no-dns", "Reverse DNS left claims undecided", message, Advice::say("dns", step)))
}

fn old_log(context @ &Context { report, settings, .. }: &Context<'_>) -> Option<Warning> {
    let period = report.period.as_ref()?;
    let outdated: u64 = report.services.iter().map(|service| service.outdated).sum();
    let after = |time: Timestamp| source_dates(context).max().filter(|date| date.seconds_since(time) > MAX_DISTANCE);
    let (verb, time, date, evidence) = match (after(period.last), after(period.first)) {
        (Some(date), _) => ("ends", period.last, date, "lists and documents"),
        // Requests dated far outside the period are already marked in the tables.
        _ if outdated <= period.strays => return None,
        (None, Some(date)) => ("starts", period.first, date, "lists and documents"),
        (None, None) => ("starts", period.first, settings.now, "DNS answers"),
    };
    let (distance, date) = (words::duration(date.seconds_since(time)), words::date(date));
    let mut message = format!("The log {verb} {distance} before the {evidence} of {date}. Operators retire ranges");
    message += &match outdated {
        0 => ", so today's lists may differ from the lists at that time.".into(),
        _ => format!(", so {} that nothing confirms may have been genuine.", counted(outdated, "old request")),
    };
    let step =
        Advice::say("recent-log", "Audit a recent log before you enforce. `--since 30d` leaves out older lines.");
    (!report.as_logged).then(|| Warning::new("old-log", "The log is too old to identify impostors", message, step))
}

fn old_sources(context: &Context<'_>) -> Option<Warning> {
    let oldest = source_dates(context).min()?;
    let distance = context.report.period.as_ref()?.last.seconds_since(oldest);
    let message = format!(
        "The log ends {} after the oldest list or document, dated {}. A range that an operator has added since is not \
         listed.",
        words::duration(distance),
        words::date(oldest)
    );
    let warning = Warning::new("old-sources", "The lists are much older than the log", message, sync(context.settings));
    (distance > MAX_DISTANCE && !context.report.as_logged).then_some(warning)
}

fn no_times(report: &Report) -> Option<Warning> {
    let (message, step) = (
        "The audit treats every request as recent enough to check against today's lists.",
        Advice::say("log-time", LOG_TIME),
    );
    (report.traffic.requests > 0 && report.period.is_none())
        .then(|| Warning::new("no-times", "No line has a readable time", message, step))
}

/// The requests of the logs, before the filter.
fn readable(report: &Report) -> u64 {
    report.lines - report.skipped
}

fn describe_format() -> Advice {
    let text = "Look at the skipped lines. If they are requests, describe them with `--log-format`, or with \
        `--address-field` if they are JSON.";
    Advice::say("log-format", text)
}

fn sync(settings: &Settings) -> Advice {
    Advice::run("sync", "Fetch the lists and documents:", settings.commands.sync.clone())
}

/// The dates of the claimed services' sources, or of all sources if no service is claimed.
fn source_dates(context: &Context<'_>) -> impl Iterator<Item = Timestamp> {
    let used: BTreeSet<_> = context.report.sources.iter().map(|source| &*source.url).collect();
    let sources = context.bundle.sources().filter(|source| source.kind() != SourceKind::Robots);
    let sources = sources.filter(move |source| used.is_empty() || used.contains(source.url()));
    sources.filter_map(source_date)
}

fn with_reason(service: &ServiceReport, reason: Reason) -> u64 {
    service.reasons.get(reason.as_str()).copied().unwrap_or(0)
}

fn logs_where(report: &Report, holds: impl Fn(&Log) -> bool) -> Option<String> {
    listed(report.logs.iter().filter(|log| holds(log)).map(|log| &log.name))
}

/// `None` without a name.
fn listed(names: impl Iterator<Item = impl AsRef<str>>) -> Option<String> {
    let names: Vec<_> = names.collect();
    (!names.is_empty()).then(|| some_of(&names))
}
