//! Finds the rules that match a claim, without looking at the others.
//!
//! The compiler files each rule under its rarest condition. A search reads only the files of the conditions that the
//! request meets, so ten thousand rules cost about as much as three.

use super::{FIRST_NAME_CONDITION, MetConditions};
use crate::{Outcome, RuleAction, Service};

/// The first matching rule of each kind. Rules after `deciding` do not count, because that rule ends the search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Matches {
    /// A `reject`, `allow` or `grant`.
    pub(crate) deciding: Option<u32>,
    pub(crate) limit: Option<u32>,
    /// The same two for rules with `mode = "observe"` of their own.
    pub(crate) observed: Option<u32>,
    pub(crate) observed_limit: Option<u32>,
}

/// `is_disallowed` is asked at most once, and only if a rule depends on it.
pub(crate) fn search(
    service: Service<'_>,
    outcome: Outcome,
    met: &MetConditions,
    is_disallowed: &dyn Fn() -> bool,
) -> Matches {
    let (bundle, tables) = (service.bundle, service.bundle.tables());
    let own = [FIRST_NAME_CONDITION + service.index, service.record.category_condition.get(), outcome as u32];
    let is_before = |rule: u32, other: Option<u32>| other.is_none_or(|other| rule < other);
    let mut found = Matches::default();
    let mut robots_answer = None;
    for condition in own.into_iter().chain(met.conditions()) {
        let Some(condition) = tables.conditions.get(condition as usize) else { continue };
        for index in tables.numbers(condition.filed_rules[met.filing()]) {
            let Some(rule) = bundle.rule(index).filter(|_| is_before(index, found.deciding)) else { break };
            let first = match (rule.action() == RuleAction::Limit, rule.is_observed()) {
                (false, false) => &mut found.deciding,
                (true, false) => &mut found.limit,
                (false, true) => &mut found.observed,
                (true, true) => &mut found.observed_limit,
            };
            if is_before(index, *first)
                && rule.takes(outcome)
                && rule.is_about(service)
                && met.satisfy(tables, rule.record)
                && (!rule.record.asks_robots_txt || *robots_answer.get_or_insert_with(is_disallowed))
            {
                *first = Some(index);
            }
        }
    }
    let observed = found.observed.filter(|&rule| is_before(rule, found.deciding));
    Matches {
        deciding: found.deciding,
        limit: found.limit.filter(|&rule| is_before(rule, found.deciding)),
        observed,
        observed_limit: found.observed_limit.filter(|&rule| is_before(rule, observed.or(found.deciding))),
    }
}
