//! Warnings about a valid configuration that cannot have the intended effect.

use alloc::collections::BTreeSet;
use alloc::{format, string::String, vec::Vec};

use super::super::{Config, Pin, codes};
use super::OUTCOMES;
use crate::compile::diagnostic::{Located, Report};
use crate::pack::rule::{RuleSpec, path_patterns};
use crate::verify::bundle::records::RuleMode;
use crate::verify::patterns::matches;
use crate::verify::rules::path::other_readings;
use crate::{Listed, Outcome, RuleAction};

/// The most comparisons of an earlier rule with a later one. After that, no more rules are reported as unreachable.
const BUDGET: usize = 2_000_000;

pub(super) fn warn_of_no_effect(config: &Config, rules: &[Located<RuleSpec>], report: &mut Report<'_>) {
    if config.pins.list.is_empty() {
        let message =
            "no crawler is configured, so nothing is verified; add `[catalogue]` with `categories = [\"all\"]`";
        return report.add(codes::NO_EFFECT, &(0..0), message);
    }
    let is_enforced = |pin: &Pin| config.pins.profile_of(pin).is_some_and(|profile| profile.enforce);
    let mut enforced = config.pins.list.iter().filter(|pin| is_enforced(pin));
    let first_enforced = enforced.clone().next();
    let mut can_reject = first_enforced.is_none() || enforced.any(|pin| can_have(config, pin, Outcome::Refuted));
    let mut reach = Reach { config, budget: BUDGET };
    for (index, Located { value: rule, span }) in rules.iter().enumerate() {
        match reach.why_unreachable(rule, &rules[..index]) {
            Some(why) => report.add(codes::NO_EFFECT, span, format_args!("this rule can never match: {why}")),
            None if can_reject || rule.action.is_a_pass() => {}
            None => {
                can_reject = possible_claims(config, rule).any(|(service, _)| is_enforced(&config.pins.list[service]))
            }
        }
    }
    if let Some(first) = first_enforced.filter(|_| !can_reject) {
        let span = if config.policy.mode_span.is_empty() { &first.name.span } else { &config.policy.mode_span };
        let message = "enforce mode can reject nothing here: no enforced crawler can be refuted, \
                       and no rule rejects one; add a `reject` rule, or set `exhaustive`";
        report.add(codes::NO_EFFECT, span, message);
    }
}

struct Reach<'c> {
    config: &'c Config,
    budget: usize,
}

impl Reach<'_> {
    /// Why no request can reach the rule.
    fn why_unreachable(&mut self, rule: &RuleSpec, earlier: &[Located<RuleSpec>]) -> Option<String> {
        // A rule that names a robots.txt-only crawler has its effect in robots.txt.
        if !rule.subjects.robots_names.is_empty() {
            return None;
        }
        if rule.action.is_a_pass() && !rule.paths.is_empty() && !rule.paths.iter().any(|path| is_unambiguous(path)) {
            let why = "servers read its paths in several ways, and `allow` and `grant` match only unambiguous paths; \
                       remove `..`, `//` and the like";
            return Some(why.into());
        }
        self.budget = self.budget.checked_sub(self.config.pins.list.len() + earlier.len())?;
        if !(0..self.config.pins.list.len()).any(|service| self.config.covers(rule, service)) {
            let why = match rule.action {
                RuleAction::Grant => {
                    "it covers no crawler; `grant` applies to a shared crawler only if `services` names it"
                }
                _ => "it covers no crawler; check its `services`, `categories` and `except`",
            };
            return Some(why.into());
        }
        let earlier: Vec<_> =
            earlier.iter().map(|before| &before.value).filter(|before| can_shadow(before, rule)).collect();
        let cost = earlier.iter().map(|before| 1 + before.paths.len()).sum::<usize>() * rule.paths.len().max(1);
        let mut shadowing = BTreeSet::new();
        for (service, outcome) in possible_claims(self.config, rule) {
            self.budget = self.budget.checked_sub(cost)?;
            let before =
                earlier.iter().filter(|before| before.outcomes.has(outcome) && self.config.covers(before, service));
            let taker = |path: &str| before.clone().find(|before| takes_path(before, path)).map(|before| &before.name);
            match taker("/*") {
                Some(name) => _ = shadowing.insert(name),
                None if rule.paths.is_empty() => return None,
                None => shadowing.extend(rule.paths.iter().map(|path| taker(path)).collect::<Option<Vec<_>>>()?),
            }
        }
        Some(match shadowing.is_empty() {
            true => "none of its crawlers can have these `outcomes`, because they lack the evidence".into(),
            false => format!("earlier rules match all of its requests; move it above {}", Listed::new(shadowing)),
        })
    }
}

/// Whether a request for the path matches it in every way that a server may read it. `allow` and `grant` require that.
fn is_unambiguous(path: &str) -> bool {
    let is_matched = |reading: &Vec<u8>| path_patterns(path, false).any(|pattern| matches(&pattern, reading));
    other_readings(path.replace('*', "x").as_bytes()).is_some_and(|readings| readings.iter().all(is_matched))
}

/// Whether the earlier rule can hide the later one, given that its paths and names match.
fn can_shadow(earlier: &RuleSpec, later: &RuleSpec) -> bool {
    fn includes<T: PartialEq>(wider: &[T], narrower: &[T]) -> bool {
        wider.is_empty() || !narrower.is_empty() && narrower.iter().all(|item| wider.contains(item))
    }
    let kind = |rule: &RuleSpec| (rule.action == RuleAction::Limit, rule.mode == RuleMode::Observe);
    (kind(earlier) == (false, false) || kind(earlier) == kind(later))
        && includes(&earlier.hosts, &later.hosts)
        && includes(&earlier.query_keys, &later.query_keys)
        && includes(&earlier.networks, &later.networks)
        && (!earlier.asks_robots_txt || later.asks_robots_txt)
}

/// Whether the earlier rule matches all requests for this path pattern. A `*` in the path is matched only by another
/// `*`.
///
/// Odd spellings are ignored here. `reject` matches them and `allow` does not, but no rule is written just for them.
fn takes_path(earlier: &RuleSpec, path: &str) -> bool {
    let mut patterns = earlier.paths.iter().filter_map(|wider| path_patterns(wider, false).next());
    earlier.paths.is_empty() || patterns.any(|wider| matches(&wider, path.as_bytes()))
}

/// Each service that the rule covers, with each outcome that the rule takes and the service can have.
fn possible_claims<'c>(config: &'c Config, rule: &'c RuleSpec) -> impl Iterator<Item = (usize, Outcome)> {
    let covered = config.pins.list.iter().enumerate().filter(|&(service, _)| config.covers(rule, service));
    covered.flat_map(move |(service, pin)| {
        let outcomes = OUTCOMES.into_iter().filter(|&outcome| rule.outcomes.has(outcome));
        outcomes.filter(move |&outcome| can_have(config, pin, outcome)).map(move |outcome| (service, outcome))
    })
}

fn can_have(config: &Config, Pin { evidence, .. }: &Pin, outcome: Outcome) -> bool {
    let asks_dns = config.dns.enabled && !evidence.hosts.is_empty();
    match outcome {
        Outcome::Confirmed => asks_dns || evidence.len() > evidence.hosts.len(),
        Outcome::Refuted => {
            evidence.document.is_some() || evidence.lists_exhaustive == Some(true) || evidence.complete && asks_dns
        }
        _ => true,
    }
}
