//! Scripts, and crawlers that no configured name covers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use sailcheck_core::links;
use serde::Serialize;

use crate::counts::Traffic;
use crate::headers::{Classifier, Kind, start_of};
use crate::judge::Crawler;
use crate::tally::Tally;

/// The distinct headers that are counted exactly.
const MAX_USER_AGENTS: usize = 10_000;

const RULES_KEPT: usize = 3;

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
    /// Whether the site has only to name it, and its operator there.
    pub in_catalogue: bool,
    pub origin: Option<String>,
    /// The catalogue's, or else `tool` or `unknown`.
    pub category: Option<String>,
    /// The first few of the site's rules that match its requests.
    pub rules: Vec<String>,
    /// The line by which a rule would cover it. `None` for a name that must first be configured.
    pub selector: Option<String>,
}

pub struct Crawlers {
    headers: UserAgents<Seen>,
    /// Each with its first header. The catalogue's names are few, so none is ever forgotten.
    unpinned: BTreeMap<usize, (String, Seen)>,
    /// That of all scripts and unknown crawlers, also those that are forgotten.
    pub generic_traffic: Traffic,
}

#[derive(Default)]
struct Seen {
    kind: Kind,
    traffic: Traffic,
    rules: Vec<String>,
}

fn note_rule(rules: &mut Vec<String>, rule: &str) {
    if rules.len() < RULES_KEPT && rules.iter().all(|known| known != rule) {
        rules.push(rule.into());
    }
}

impl Crawlers {
    pub fn new() -> Self {
        Self { headers: UserAgents::new(), unpinned: BTreeMap::new(), generic_traffic: Traffic::default() }
    }

    pub fn add(&mut self, user_agent: &[u8], kind: Kind, traffic: Traffic) {
        let count = |seen: &mut Seen| {
            seen.kind = kind;
            seen.traffic += traffic;
        };
        match kind {
            Kind::Visitor => {}
            Kind::VisitorWithLink => self.headers.add(user_agent, traffic.requests, count),
            Kind::Script | Kind::UnknownCrawler => {
                self.generic_traffic += traffic;
                self.headers.add(user_agent, traffic.requests, count);
            }
            Kind::Unpinned(index) => {
                let first = || (one_line(start_of(user_agent)), Seen::default());
                count(&mut self.unpinned.entry(index).or_insert_with(first).1);
            }
        }
    }

    /// Notes the rules that match a request that was added before.
    pub fn add_rules<'r>(&mut self, user_agent: &[u8], kind: Kind, rules: impl Iterator<Item = &'r str>) {
        let seen = match kind {
            Kind::Unpinned(index) => self.unpinned.get_mut(&index).map(|(_, seen)| seen),
            _ => self.headers.0.get_mut(start_of(user_agent)),
        };
        if let Some(seen) = seen {
            rules.for_each(|rule| note_rule(&mut seen.rules, rule));
        }
    }

    pub fn is_exact(&self) -> bool {
        self.headers.is_exact()
    }

    /// The crawlers, and the other senders that name a host. Each list has the most frequent first. Headers with the
    /// same name and hosts are one sender.
    pub fn into_report(self, classifier: &Classifier<'_>) -> (Vec<UnknownCrawler>, Vec<UnknownCrawler>) {
        let mut senders = BTreeMap::new();
        let others = self.headers.into_ranking().map(|(user_agent, _, seen)| (user_agent, seen));
        for (user_agent, Seen { kind, traffic, rules }) in self.unpinned.into_values().chain(others) {
            let Some(Crawler { origin, name, category }) = classifier.crawler(kind, user_agent.as_bytes()) else {
                continue;
            };
            // A library's header names the library's own site.
            let hosts = if kind == Kind::Script { Vec::new() } else { links(user_agent.as_bytes()) };
            let hosts: Vec<_> = hosts.into_iter().map(|link| link.host).collect();
            let selector = match kind {
                Kind::Script => Some(format!("services = [{name:?}]")),
                _ => kind.category().map(|category| format!("categories = [{category:?}]")),
            };
            let in_catalogue = matches!(kind, Kind::Unpinned(_));
            let key = (!in_catalogue, name.to_ascii_lowercase(), hosts.clone(), kind.category());
            let sender = senders.entry(key).or_insert_with(|| {
                let unknown = UnknownCrawler::default();
                UnknownCrawler { name, hosts, user_agent, in_catalogue, origin, category, selector, ..unknown }
            });
            sender.traffic += traffic;
            rules.iter().for_each(|rule| note_rule(&mut sender.rules, rule));
        }
        let mut senders: Vec<_> = senders.into_values().collect();
        senders.sort_by_key(|sender| Reverse(sender.traffic.requests));
        senders.into_iter().partition(|sender| sender.in_catalogue || sender.selector.is_some())
    }
}

#[cfg(test)]
mod tests {
    use sailcheck_core::{Bundle, Config, Timestamp, compile};

    use super::*;
    use crate::Settings;
    use crate::headers::{Headers, MAX_USER_AGENT_LENGTH};

    /// The name and the hosts of each header's sender.
    fn found<const COUNT: usize>(user_agents: [&str; COUNT]) -> [Option<(String, Vec<String>)>; COUNT] {
        let config = Config::parse(b"catalogue.names = ['GPTBot']").value.unwrap();
        let bundle = Bundle::load(&compile(&config, &[], Timestamp::EARLIEST).value.unwrap()).unwrap();
        let settings = Settings::new(Timestamp::EARLIEST);
        let classifier = Classifier::new(&bundle, &settings);
        user_agents.map(|user_agent| {
            let (mut crawlers, user_agent) = (Crawlers::new(), user_agent.as_bytes());
            crawlers.add(user_agent, Headers::default().get(Some(user_agent), &classifier).kind, Traffic::one(None));
            let (crawlers, others) = crawlers.into_report(&classifier);
            crawlers.into_iter().chain(others).next().map(|sender| (sender.name, sender.hosts))
        })
    }

    #[test]
    fn names_a_crawler_by_its_trade_or_else_by_its_product() {
        let cases = [
            ("Mozilla/5.0 (compatible; NewBot/1.0; +https://new.example/bot)", Some("NewBot")),
            ("Mozilla/5.0 (compatible; Reader/2; +https://new.example/bot)", Some("Reader")),
            ("Acme web spider/4.0", Some("Acme web spider")),
            ("Acme Crawler (ops@acme.example)", Some("Acme Crawler")),
            ("Acme Reader - http://new.example/", Some("Acme Reader")),
            ("Mozilla/5.0 (X11; Linux) Gecko/2010 (+http://new.example/)", Some("new.example")),
            ("Mozilla/5.0 (Linux; Android 8.0.0; CUBOT_P20) Chrome/90.0", None),
            ("Reader/1.0 (like ExampleBot; +https://new.example/)", Some("Reader")),
            ("fuboTV/4.75.0 (Linux;Android 9)", None),
            ("curl/8.5.0", Some("curl")),
            ("NewBot/2 python-requests/2.32", Some("NewBot")),
            ("Tool/1.0 (http://192.0.2.1/)", None),
        ];
        for (found, (user_agent, name)) in found(cases.map(|case| case.0)).into_iter().zip(cases) {
            assert_eq!(found.map(|(name, _)| name).as_deref(), name, "{user_agent}");
        }
    }

    #[test]
    fn never_reports_half_of_a_host() {
        let header = |length: usize| format!("{:<1$}http://new.example.com", "NewBot", length - 22);
        let [whole, cut] = found([&header(MAX_USER_AGENT_LENGTH), &header(MAX_USER_AGENT_LENGTH + 1)]);
        assert_eq!(whole.unwrap().1, ["new.example.com"]);
        assert_eq!(cut.unwrap().1, [""; 0]);
    }
}
