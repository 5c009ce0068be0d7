//! Translates the site's rules into robots.txt lines for each crawler.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, string::String, vec, vec::Vec};

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

use super::MAX_ROBOTS_SIZE;
use super::directive::Directive;
use super::pattern::Pattern;
use super::quirks::Quirks;
use crate::pack::rule::RuleSpec;
use crate::verify::bundle::records::RuleMode;
use crate::{Catalogue, Config, Outcome, RuleAction};

/// What the rules ask of some crawlers.
#[derive(Debug, Default)]
pub(super) struct CrawlerPolicy {
    /// The first matching line decides. No line is hidden by an earlier prefix, and the last line is a `Disallow`.
    pub(super) lines: Vec<Directive>,
    /// How many of the first lines are for `exempt_paths`.
    pub(super) exempt_lines: usize,
    /// Whether the lines are left out, because no robots.txt could hold them.
    pub(super) is_too_large: bool,
    /// In seconds.
    pub(super) crawl_delay: Option<u64>,
}

/// A name that robots.txt can address.
#[derive(Debug)]
pub(super) struct Crawler {
    pub(super) name: String,
    pub(super) category: String,
    /// An index of [`Policies::policies`].
    pub(super) policy: usize,
}

#[derive(Debug)]
pub(super) struct Policies {
    /// The configured names, and the catalogue's other names, which a new group could affect. Sorted by name.
    pub(super) crawlers: Vec<Crawler>,
    /// The first policy is empty.
    pub(super) policies: Vec<CrawlerPolicy>,
    /// Notes on the rules that robots.txt cannot express.
    pub(super) notes: Vec<String>,
}

impl Policies {
    pub(super) fn new(config: &Config, host: Option<&str>) -> Self {
        let mut notes = Vec::new();
        let mut rules = Vec::new();
        for rule in config.rules.iter().filter(|rule| is_for_host(rule, host) && !rule.asks_robots_txt) {
            match why_inexpressible(rule) {
                Some(reason) => notes.push(format!("The rule `{}` is left out: {reason}.", rule.name)),
                None => rules.push(rule),
            }
            if !rule.action.is_a_pass() && ["tool", "unknown"].iter().any(|own| rule.subjects.has_category(own)) {
                notes.push(format!("The rule `{}` covers scripts or unknown crawlers, which get no group.", rule.name));
            }
        }

        let mut found = Self { crawlers: Vec::new(), policies: vec![CrawlerPolicy::default()], notes };
        let mut policies_by_rules = BTreeMap::from([((Vec::new(), false), 0)]);
        let mut add = |name: &str, category: &str, applies: &dyn Fn(&RuleSpec) -> bool| {
            let positions: Vec<usize> = (0..rules.len()).filter(|&position| applies(rules[position])).collect();
            let key = (positions, Quirks::built_in().honours_crawl_delay(name));
            let policy = *policies_by_rules.entry(key).or_insert_with_key(|(positions, honours_crawl_delay)| {
                let own: Vec<_> = positions.iter().map(|&position| rules[position]).collect();
                let crawl_delay = crawl_delay(&own).filter(|_| *honours_crawl_delay);
                found
                    .policies
                    .push(CrawlerPolicy { crawl_delay, ..CrawlerPolicy::new(&config.policy.exempt_paths, &own) });
                found.policies.len() - 1
            });
            found.crawlers.push(Crawler { name: name.into(), category: category.into(), policy });
        };
        let catalogue = Catalogue::built_in();
        for (index, pin) in config.pins.list.iter().enumerate() {
            let Some(profile) = config.pins.profile_of(pin).filter(|profile| !profile.origin.is_empty()) else {
                continue;
            };
            // Only the genuine crawler reads its group, so a rule about impostors has no place in it.
            let outcome = if pin.evidence.len() > 0 { Outcome::Confirmed } else { Outcome::Unconfirmed };
            add(&pin.name.value, &profile.category, &|rule| rule.outcomes.has(outcome) && config.covers(rule, index));
        }
        for robots in catalogue.robots_names().iter().filter(|robots| config.pins.get(&robots.name).is_none()) {
            let is_excluded = config.excluded_robots_names.contains(&robots.name);
            add(&robots.name, &robots.category, &|rule| {
                !is_excluded
                    && rule.outcomes.has(Outcome::Confirmed)
                    && rule.covers_robots_name(&robots.name, &robots.category)
            });
        }
        for entry in
            catalogue.entries().iter().filter(|entry| entry.retired.is_none() && config.pins.get(&entry.name).is_none())
        {
            add(&entry.name, &entry.category, &|_| false);
        }
        found.copy_policies_to_twins();
        found.crawlers.sort_by_cached_key(|crawler| crawler.name.to_ascii_lowercase());
        let limits = rules.iter().filter(|rule| rule.action == RuleAction::Limit);
        found.notes.extend(limits.map(|rule| {
            format!(
                "The limit `{}` becomes a `Crawl-delay` only if it covers bingbot or Anthropic's crawlers. Other \
                 crawlers ignore `Crawl-delay`.",
                rule.name
            )
        }));
        found
    }

    /// A crawler that sends another crawler's `User-Agent` is subject to that crawler's rules.
    fn copy_policies_to_twins(&mut self) {
        for index in 0..self.crawlers.len() {
            let Crawler { name, category, policy } = &self.crawlers[index];
            let (twin, policy) = (Quirks::built_in().fallbacks(name, category).twin, *policy);
            if !twin.is_empty() {
                let twins = self.crawlers.iter_mut().filter(|other| other.name.eq_ignore_ascii_case(twin));
                twins.filter(|twin| self.policies[twin.policy].is_empty()).for_each(|twin| twin.policy = policy);
            }
        }
    }
}

fn is_for_host(rule: &RuleSpec, host: Option<&str>) -> bool {
    let covers = |own: &str, host: &str| own.strip_prefix('*').map_or(own == host, |domain| host.ends_with(domain));
    rule.hosts.is_empty() || host.is_some_and(|host| rule.hosts.iter().any(|own| covers(own, host)))
}

/// Why robots.txt cannot express a rule.
fn why_inexpressible(rule: &RuleSpec) -> Option<&'static str> {
    // If a rule allows a named crawler from some networks, assume that the crawler comes from there. A rule for a
    // network alone, such as an office, is not about crawlers.
    let admits_by_name = rule.action.is_a_pass() && !rule.subjects.is_empty();
    if rule.mode == RuleMode::Observe {
        Some("it has `mode = \"observe\"` of its own, and robots.txt would put it into effect")
    } else if !rule.networks.is_empty() && !admits_by_name {
        Some("robots.txt cannot tell networks apart")
    } else if rule.action == RuleAction::Limit && !(rule.query_keys.is_empty() && has_every_path(rule)) {
        Some("`Crawl-delay` applies to a whole site, and this rule only to some paths")
    } else {
        None
    }
}

fn has_every_path(rule: &RuleSpec) -> bool {
    rule.paths.is_empty() || rule.paths.iter().any(|path| &**path == "/*")
}

/// The `Crawl-delay` that keeps a crawler within its first limit. `None` if an earlier rule decides every request.
fn crawl_delay(rules: &[&RuleSpec]) -> Option<u64> {
    let first = rules.iter().find(|rule| rule.query_keys.is_empty() && has_every_path(rule))?;
    (first.action == RuleAction::Limit).then(|| first.limit.interval_micros.div_ceil(1_000_000).max(1))
}

impl CrawlerPolicy {
    fn new(exempt_paths: &[impl AsRef<str>], rules: &[&RuleSpec]) -> Self {
        let mut lines = FirstMatch::default();
        // A crawler may always fetch robots.txt itself (RFC 9309, Section 2.2.2).
        for path in exempt_paths.iter().map(AsRef::as_ref).filter(|&path| path != "/robots.txt") {
            values(&path.replace('*', "%2A"), &[]).for_each(|value| lines.add(true, &value));
        }
        let exempt_lines = lines.lines.len();
        let last_reject = rules.iter().rposition(|rule| rule.action == RuleAction::Reject).map_or(0, |last| last + 1);
        let rules = || rules[..last_reject].iter().filter(|rule| rule.action != RuleAction::Limit);
        // If a rule rejects everything before any rule allows something, the other rules add nothing.
        let mut rejects = rules().take_while(|rule| rule.action == RuleAction::Reject);
        if rejects.any(|rule| rule.query_keys.is_empty() && has_every_path(rule)) {
            lines.add(false, "/");
            return Self { lines: lines.lines, exempt_lines, ..Self::default() };
        }
        for rule in rules() {
            let (is_allowed, keys) = (rule.action.is_a_pass(), query_forms(rule));
            let paths = rule.paths.iter().map(|path| &**path).chain(rule.paths.is_empty().then_some("/*"));
            for value in paths.flat_map(|path| values(path, &keys)) {
                lines.add(is_allowed, &value);
                if lines.size > MAX_ROBOTS_SIZE {
                    return Self { is_too_large: true, ..Self::default() };
                }
            }
        }
        let mut lines = lines.lines;
        lines.truncate(lines.iter().rposition(|line| !line.is_allowed).map_or(0, |last| last + 1));
        Self { exempt_lines: exempt_lines.min(lines.len()), lines, ..Self::default() }
    }

    /// Whether the rules reject every request, `exempt_paths` aside.
    pub(super) fn closes_site(&self) -> bool {
        matches!(&self.lines[self.exempt_lines..], [only] if only.value == b"/")
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.crawl_delay.is_none() && !self.is_too_large
    }
}

/// Lines of which the first that matches decides.
#[derive(Default)]
struct FirstMatch {
    lines: Vec<Directive>,
    patterns: BTreeSet<Pattern>,
    /// The stems of those that are plain prefixes.
    prefixes: BTreeSet<Vec<u8>>,
    /// In bytes, as written.
    size: usize,
}

impl FirstMatch {
    fn add(&mut self, is_allowed: bool, value: &str) {
        let line = Directive::new(is_allowed, value.as_bytes());
        let (pattern, stem) = (line.pattern(), line.pattern().stem());
        if (1..=stem.len()).any(|length| self.prefixes.contains(&stem[..length]))
            || !self.patterns.insert(pattern.clone())
        {
            return;
        }
        self.prefixes.extend(pattern.is_prefix().then(|| stem.into()));
        self.size += line.text().len() + 1;
        self.lines.push(line);
    }
}

/// The values for one of a rule's paths, with each of these forms of a query.
fn values<'a>(path: &str, query_forms: &'a [String]) -> impl Iterator<Item = String> + use<'a> {
    let path = path.replace('$', "%24");
    let alone = match path.ends_with('*') {
        _ if !query_forms.is_empty() => Vec::new(),
        true => vec![path.trim_end_matches('*').into()],
        // Rules ignore the query and robots.txt does not, so an exact path takes two lines.
        false => vec![format!("{path}$"), format!("{path}?")],
    };
    alone.into_iter().chain(query_forms.iter().map(move |query| format!("{path}{query}")))
}

/// The ways in which a query can hold one of the rule's keys.
fn query_forms(rule: &RuleSpec) -> Vec<String> {
    const SPECIAL: &AsciiSet =
        &CONTROLS.add(b' ').add(b'#').add(b'$').add(b'%').add(b'&').add(b'*').add(b'+').add(b'=');
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    // A key without `=` is rare. It needs lines only where the crawler would otherwise lose a path.
    let ends: &[&str] = if rule.action.is_a_pass() { &["=", "&", "$"] } else { &["="] };
    let keys = rule.query_keys.iter().flat_map(|key| [SPECIAL, RESERVED].map(|set| utf8_percent_encode(key, set)));
    keys.flat_map(|key| ends.iter().flat_map(move |end| [format!("?{key}{end}"), format!("?*&{key}{end}")])).collect()
}
