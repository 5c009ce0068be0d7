//! Crawlers that no pinned name covers. What passes for one is a hint to the reader, and touches no verdict.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sailcheck_core::links;
use serde::Serialize;

use crate::counts::Traffic;
use crate::headers::{Kind, Unpinned, guessed_name, start_of};
use crate::judge::Crawler;
use crate::tally::Tally;
use crate::words::shortened;

/// The distinct headers that are counted exactly.
const MAX_USER_AGENTS: usize = 10_000;

const MAX_NAME_LENGTH: usize = 40;

/// The most frequent `User-Agent` headers, each with a detail.
pub struct UserAgents<V>(Tally<Vec<u8>, V>);

impl<V: Default> UserAgents<V> {
    pub fn new() -> Self {
        Self(Tally::new(MAX_USER_AGENTS))
    }

    pub fn add(&mut self, user_agent: &[u8], requests: u64, update: impl FnOnce(&mut V)) {
        self.0.add(start_of(user_agent), requests, update);
    }

    pub fn is_exact(&self) -> bool {
        self.0.is_exact()
    }

    /// The most frequent first.
    pub fn into_ranking(self) -> impl Iterator<Item = (String, u64, V)> {
        self.0.into_ranking().map(|(bytes, requests, detail)| (one_line(&bytes), requests, detail))
    }
}

pub fn one_line(user_agent: &[u8]) -> String {
    String::from_utf8_lossy(user_agent).replace(char::is_control, " ")
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnknownCrawler {
    pub name: String,
    pub hosts: Vec<String>,
    #[serde(flatten)]
    pub traffic: Traffic,
    /// One of its headers.
    pub user_agent: String,
    /// Whether the site has only to name it, and its category and operator there.
    pub in_catalogue: bool,
    pub category: Option<String>,
    pub origin: Option<String>,
}

pub struct Crawlers {
    marked: UserAgents<Traffic>,
    /// By place in [`Unpinned`], each with its first header. They are few, so none is ever forgotten.
    unpinned: BTreeMap<usize, (String, Traffic)>,
}

impl Crawlers {
    pub fn new() -> Self {
        Self { marked: UserAgents::new(), unpinned: BTreeMap::new() }
    }

    /// Keeps the header if it may be a crawler's. [`Self::into_report`] looks closer.
    pub fn add(&mut self, user_agent: &[u8], kind: Kind, traffic: Traffic) {
        let first = || (one_line(start_of(user_agent)), Traffic::default());
        match kind {
            Kind::Other => {}
            Kind::MaybeCrawler => self.marked.add(user_agent, traffic.requests, |sum| *sum += traffic),
            Kind::Unpinned(place) => self.unpinned.entry(place).or_insert_with(first).1 += traffic,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.marked.is_exact()
    }

    /// The most frequent first. Headers with the same name and hosts are one crawler.
    pub fn into_report(self, unpinned: &Unpinned) -> Vec<UnknownCrawler> {
        let hosts_of = |header: &str| links(header.as_bytes()).into_iter().map(|link| link.host).collect::<Vec<_>>();
        let mut guessed = BTreeMap::new();
        for (user_agent, _, traffic) in self.marked.into_ranking() {
            let hosts = hosts_of(&user_agent);
            let Some(name) = guessed_name(&user_agent, hosts.first()).map(|name| shortened(name, MAX_NAME_LENGTH))
            else {
                continue;
            };
            let key = (name.to_ascii_lowercase(), hosts.clone());
            let crawler = UnknownCrawler { name, hosts, user_agent, ..UnknownCrawler::default() };
            guessed.entry(key).or_insert(crawler).traffic += traffic;
        }
        let known = self.unpinned.into_iter().filter_map(|(place, (user_agent, traffic))| {
            let Crawler { origin, name, category } = Crawler::of(unpinned.get(place)?);
            Some(UnknownCrawler {
                name,
                hosts: hosts_of(&user_agent),
                traffic,
                user_agent,
                in_catalogue: true,
                category,
                origin,
            })
        });
        let mut crawlers: Vec<_> = known.chain(guessed.into_values()).collect();
        crawlers.sort_by_key(|crawler| Reverse(crawler.traffic.requests));
        crawlers
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::headers::{MAX_USER_AGENT_LENGTH, Marks};

    fn found(user_agent: &str) -> Option<(String, Vec<String>)> {
        let mut crawlers = Crawlers::new();
        let kind = if Marks::new().are_in(user_agent.as_bytes()) { Kind::MaybeCrawler } else { Kind::Other };
        crawlers.add(user_agent.as_bytes(), kind, Traffic::one(None));
        crawlers.into_report(&Unpinned::default()).pop().map(|crawler| (crawler.name, crawler.hosts))
    }

    #[test]
    fn names_a_crawler_by_its_trade_or_else_by_its_product() {
        for (user_agent, name) in [
            ("Mozilla/5.0 (compatible; NewBot/1.0; +https://new.example/bot)", Some("NewBot")),
            ("Mozilla/5.0 (compatible; Reader/2; +https://new.example/bot)", Some("Reader")),
            ("Acme web spider/4.0", Some("Acme web spider")),
            ("Acme Crawler (ops@acme.example)", Some("Acme Crawler")),
            ("Acme Reader - http://new.example/", Some("Acme Reader")),
            ("Mozilla/5.0 (X11; Linux) Gecko/2010 (+http://new.example/)", Some("new.example")),
            ("Mozilla/5.0 (Linux; Android 8.0.0; CUBOT_P20) Chrome/90.0", None),
            ("Reader/1.0 (like ExampleBot; +https://new.example/)", Some("Reader")),
            ("fuboTV/4.75.0 (Linux;Android 9)", None),
            ("curl/8.5.0", None),
            ("Tool/1.0 (http://192.0.2.1/)", None),
        ] {
            assert_eq!(found(user_agent).map(|(name, _)| name).as_deref(), name, "{user_agent}");
        }
    }

    #[test]
    fn never_reports_half_of_a_host() {
        let header = |length: usize| format!("{:<1$}http://new.example.com", "NewBot", length - 22);
        assert_eq!(found(&header(MAX_USER_AGENT_LENGTH)).unwrap().1, ["new.example.com"]);
        assert_eq!(found(&header(MAX_USER_AGENT_LENGTH + 1)).unwrap().1, [""; 0]);
    }
}
