//! The robots.txt (RFC 9309) that asks crawlers to keep away from what the rules reject.

mod faults;
mod file;
mod groups;
mod habits;
mod lines;
mod lookup;
mod pattern;
mod tables;

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

use crate::pack::rule::RuleSpec as Rule;
use crate::verify::bundle::records::RuleMode;
use crate::{Catalogue, Config, Outcome, RuleAction};
pub use file::{MAX_ROBOTS_SIZE, RobotsFile};
pub use lookup::{Robots, RobotsCrawler, RobotsLine, RobotsRuling};

/// The groups that match a configuration's rules, in any mode. Empty if the rules reject no genuine crawler.
///
/// The names that exist only in robots.txt, such as `Google-Extended`, follow the rules for their category.
pub fn robots_txt(config: &Config) -> String {
    let catalogue = Catalogue::built_in();
    let places_of = |applies: &dyn Fn(&Rule) -> bool| -> Vec<usize> {
        config
            .rules
            .iter()
            .enumerate()
            .filter(|(_, rule)| is_plain(rule) && applies(rule))
            .map(|(place, _)| place)
            .collect()
    };
    let mut names_by_rules: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
    for (service, pin) in (0..).zip(&config.pins.list) {
        if config.pins.profile_of(pin).is_none_or(|profile| profile.origin.is_empty()) {
            continue;
        }
        // Only the genuine crawler reads its group, so a rule about impostors has no place in it.
        let outcome = if pin.evidence.len() > 0 { Outcome::Confirmed } else { Outcome::Unconfirmed };
        let rules = places_of(&|rule| rule.outcomes.has(outcome) && config.covers(rule, service));
        names_by_rules.entry(rules).or_default().push(&pin.name.value);
    }
    for robots in catalogue.robots_names().iter().filter(|robots| config.pins.get(&robots.name).is_none()) {
        let is_about = |rule: &Rule| rule.relation_to(u32::MAX, &robots.category).covers(rule.action, false, false);
        let rules = places_of(&|rule| rule.outcomes.has(Outcome::Confirmed) && is_about(rule));
        names_by_rules.entry(rules).or_default().push(&robots.name);
    }

    let mut names_by_lines: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (places, names) in names_by_rules {
        let rules = places.iter().filter_map(|&place| config.rules.get(place));
        names_by_lines.entry(lines(&config.policy.exempt_paths, rules)).or_default().extend(names);
    }
    let groups = names_by_lines.into_iter().filter(|(lines, _)| !lines.is_empty()).map(|(lines, mut names)| {
        names.sort_by_cached_key(|name| name.to_ascii_lowercase());
        names.iter().map(|name| format!("User-agent: {name}\n")).chain([lines]).collect()
    });
    groups.collect::<Vec<String>>().join("\n")
}

fn is_plain(rule: &Rule) -> bool {
    let has_conditions = !(rule.hosts.is_empty() && rule.query_keys.is_empty() && rule.networks.is_empty());
    rule.action != RuleAction::Limit && rule.mode != RuleMode::Observe && !has_conditions
}

/// What one path of a rule asks of a crawler.
#[derive(Clone, Copy)]
struct Directive<'c> {
    stem: &'c str,
    is_prefix: bool,
    is_allowed: bool,
}

impl Directive<'_> {
    fn covers(self, other: Self) -> bool {
        if self.is_prefix { other.stem.starts_with(self.stem) } else { !other.is_prefix && other.stem == self.stem }
    }

    /// Rules ignore the query and robots.txt does not, so an exact path takes two lines.
    fn text(self) -> String {
        let key = if self.is_allowed { "Allow" } else { "Disallow" };
        let path = self.stem.replace('$', "%24");
        if self.is_prefix { format!("{key}: {path}\n") } else { format!("{key}: {path}$\n{key}: {path}?\n") }
    }
}

/// The first rule that matches decides, and in robots.txt the longest path does.
/// The two agree once each path that lies within an earlier one is left out.
fn lines<'c>(exempt_paths: &'c [impl AsRef<str>], rules: impl Iterator<Item = &'c Rule>) -> String {
    // A crawler may always fetch robots.txt itself (Section 2.2.2).
    let exempt = exempt_paths.iter().map(AsRef::as_ref).filter(|&path| path != "/robots.txt");
    let mut kept: Vec<_> = exempt.map(|stem| Directive { stem, is_prefix: false, is_allowed: true }).collect();
    for rule in rules {
        let paths = rule.paths.iter().map(|path| (path.trim_end_matches('*'), path.ends_with('*')));
        for (stem, is_prefix) in paths.chain(rule.paths.is_empty().then_some(("/", true))) {
            let directive = Directive { stem, is_prefix, is_allowed: rule.action != RuleAction::Reject };
            if !kept.iter().any(|earlier| earlier.covers(directive)) {
                kept.push(directive);
            }
        }
    }
    let is_needed =
        |one: &&Directive<'_>| !one.is_allowed || kept.iter().any(|other| !other.is_allowed && other.covers(**one));
    kept.iter().filter(is_needed).map(|directive| directive.text()).collect()
}
