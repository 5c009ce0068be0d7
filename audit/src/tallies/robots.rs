//! Who asks for what robots.txt forbids.

use std::cmp::Reverse;

use sailcheck_core::{Bundle, RobotsCrawler, RobotsLine};
use serde::Serialize;

use super::paths::{PathCount, without_query};
use crate::judge::Request;
use crate::settings::Settings;
use crate::tally::Tally;

const MAX_CRAWLERS: usize = 600;

/// Of one crawler: the lines and the paths that are counted exactly, and those that are reported.
const MAX_DETAILS: usize = 60;
const DETAILS_REPORTED: usize = 10;

/// How sure it is that requests are the named crawler's. Each is counted apart, so no operator is blamed for another.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Identity {
    Confirmed,
    #[default]
    Unverified,
    Impostor,
}

/// The crawler that a request names.
pub struct Sender<'a> {
    pub name: &'a [u8],
    pub category: &'a str,
    pub identity: Identity,
    /// Whether it is one of the site's configured names.
    pub is_configured: bool,
}

/// How the requests of one name and identity keep to robots.txt.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conduct {
    pub service: String,
    pub identity: Identity,
    #[serde(skip)]
    pub is_configured: bool,
    pub requests: u64,
    pub disallowed: u64,
    /// The part of `disallowed` that enforce mode would reject already.
    pub rejected: u64,
    /// Its requests for `/robots.txt`.
    pub fetches: u64,
    pub lines: Vec<LineCount>,
    pub paths: Vec<PathCount>,
}

#[derive(Serialize)]
pub struct LineCount {
    pub number: u32,
    pub text: String,
    pub requests: u64,
}

struct Record<'b> {
    conduct: Conduct,
    lines: Tally<RobotsLine<'b>>,
    paths: Tally<Vec<u8>>,
    /// The host of its last request, and the groups that bind it there, if that host has a file.
    groups: Option<(Vec<u8>, Option<RobotsCrawler<'b>>)>,
}

impl Default for Record<'_> {
    fn default() -> Self {
        Self {
            conduct: Conduct::default(),
            lines: Tally::new(MAX_DETAILS),
            paths: Tally::new(MAX_DETAILS),
            groups: None,
        }
    }
}

pub struct RobotsTally<'b> {
    bundle: &'b Bundle,
    settings: &'b Settings,
    /// By name, with the identity as one more byte.
    crawlers: Tally<Vec<u8>, Record<'b>>,
    key: Vec<u8>,
    disallowed: u64,
    not_judged: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RobotsReport {
    pub disallowed: u64,
    /// Crawlers' requests without a path, or for a host whose robots.txt is not known.
    pub not_judged: u64,
    /// Those first that asked most often for what is forbidden.
    pub crawlers: Vec<Conduct>,
    /// Whether the counts in `crawlers` are exact, and not lower bounds.
    pub exact: bool,
}

impl<'b> RobotsTally<'b> {
    pub fn new(bundle: &'b Bundle, settings: &'b Settings) -> Self {
        Self { bundle, settings, crawlers: Tally::new(MAX_CRAWLERS), key: Vec::new(), disallowed: 0, not_judged: 0 }
    }

    /// Gives whether robots.txt forbids the request.
    pub fn add(&mut self, sender: &Sender<'_>, request: &Request<'_>, is_rejected: bool) -> bool {
        self.key.clear();
        self.key.extend_from_slice(sender.name);
        self.key.push(sender.identity as u8);
        let mut ruling = None;
        self.crawlers.add(&self.key[..], 1, |Record { conduct, lines, paths, groups }| {
            if conduct.requests == 0 {
                conduct.service = String::from_utf8_lossy(sender.name).into_owned();
                (conduct.identity, conduct.is_configured) = (sender.identity, sender.is_configured);
            }
            conduct.requests += 1;
            conduct.fetches += u64::from(without_query(request.target) == b"/robots.txt");
            groups.take_if(|(host, _)| host != request.host);
            let (_, groups) = groups.get_or_insert_with(|| {
                let robots = self.settings.robots(self.bundle, request.host);
                (request.host.into(), robots.map(|robots| robots.crawler(&conduct.service, sender.category)))
            });
            ruling = groups.as_ref().filter(|_| !request.target.is_empty()).map(|it| it.ruling(request.target));
            if let Some(line) = ruling.filter(|ruling| ruling.disallowed).and_then(|ruling| ruling.line) {
                conduct.disallowed += 1;
                conduct.rejected += u64::from(is_rejected);
                lines.add(&line, 1, |()| {});
                paths.add(without_query(request.target), 1, |()| {});
            }
        });
        let is_disallowed = ruling.is_some_and(|ruling| ruling.disallowed);
        self.not_judged += u64::from(ruling.is_none());
        self.disallowed += u64::from(is_disallowed);
        is_disallowed
    }

    pub fn into_report(self) -> RobotsReport {
        let are_details_exact = |(_, record): (_, &Record<'_>)| record.lines.is_exact() && record.paths.is_exact();
        let exact = self.crawlers.is_exact() && self.crawlers.iter().all(are_details_exact);
        let crawlers = self.crawlers.into_ranking().map(|(.., Record { conduct, lines, paths, .. })| {
            let lines = lines.into_ranking().take(DETAILS_REPORTED);
            let lines =
                lines.map(|(line, requests, ())| LineCount { number: line.number, text: line.text.into(), requests });
            let paths = paths.into_ranking().take(DETAILS_REPORTED);
            let paths = paths.map(|(path, requests, ())| PathCount::new(&path, requests));
            Conduct { lines: lines.collect(), paths: paths.collect(), ..conduct }
        });
        let mut crawlers: Vec<_> = crawlers.collect();
        crawlers.sort_by_key(|conduct| Reverse(conduct.disallowed));
        RobotsReport { disallowed: self.disallowed, not_judged: self.not_judged, crawlers, exact }
    }
}
