//! A `limit` rule's `rate`, `burst` and `per`.

use alloc::{format, vec::Vec};

use super::super::settings::checked_string;
use super::super::{Config, codes};
use crate::compile::diagnostic::{Located, Report};
use crate::compile::toml_reader::Table;
use crate::pack::rule::{Limit, RuleSpec};
use crate::{Listed, Outcome, Per, RuleAction};

pub(super) const KEYS: &[&str] = &["rate", "burst", "per"];

/// The largest number in a rate or a burst. Counters work in whole microseconds.
const MAX_REQUESTS: u32 = 1_000_000;

/// A whole burst must be earned back within ten years, so that a store can count in floating point without error.
const MAX_BURST_MICROS: u64 = 3650 * 86_400_000_000;

const UNITS: [(&str, u64); 4] = [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86_400)];

pub(super) fn read(table: &Table<'_>, report: &mut Report<'_>) -> Option<Limit> {
    let per = table.get("per").and_then(|value| checked_string(value, report, per)).unwrap_or_default();
    let (requests, (unit, seconds)) = checked_string(table.require("rate", "\"60/minute\"", report)?, report, rate)?;
    let rate = format!("{requests}/{unit}").into();
    // Rounded up, so that never more pass than the rate says.
    let interval_micros = (seconds * 1_000_000).div_ceil(requests.into());
    let Some(burst) = table.get("burst").and_then(|value| value.integer(report)) else {
        return Some(Limit { rate, interval_micros, burst: requests, per });
    };
    let most = u64::from(MAX_REQUESTS).min(MAX_BURST_MICROS / interval_micros);
    let valid = u32::try_from(burst.value).ok().filter(|&burst| (1..=most).contains(&burst.into()));
    if valid.is_none() {
        report.add(codes::BAD_VALUE, &burst.span, format_args!("write a burst of 1 to {most} requests"));
    }
    Some(Limit { rate, interval_micros, burst: valid?, per })
}

/// Parses a rate into its number of requests and one of the [`UNITS`].
fn rate(text: &str) -> Result<(u32, (&'static str, u64)), &'static str> {
    let read = || {
        let (requests, unit) = text.split_once('/')?;
        let unit = UNITS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim()))?;
        Some((requests.trim().parse().ok()?, unit))
    };
    match read() {
        Some((0, _)) => Err("to let nothing through, write `action = \"reject\"`"),
        Some(rate @ (..=MAX_REQUESTS, _)) => Ok(rate),
        _ => Err(
            "write a whole number up to 1000000, a slash and `second`, `minute`, `hour` or `day`, as in `60/minute`",
        ),
    }
}

fn per(text: &str) -> Result<Per, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "service" => Ok(Per::Service),
        "operator" => Ok(Per::Operator),
        "rule" => Ok(Per::Rule),
        "network" => Ok(Per::Network),
        _ => Err("write `service`, `operator`, `rule` or `network`"),
    }
}

pub(super) fn warn_of_search_engines(config: &Config, rules: &[Located<RuleSpec>], report: &mut Report<'_>) {
    let pins = &config.pins;
    let is_search = |pin| pins.profile_of(pin).is_some_and(|profile| &*profile.category == "search");
    let engines: Vec<_> = pins.list.iter().enumerate().filter(|&(_, pin)| is_search(pin)).collect();
    let limits = rules.iter().filter(|rule| rule.value.action == RuleAction::Limit);
    for Located { value: rule, span } in limits.filter(|rule| rule.value.outcomes.has(Outcome::Confirmed)) {
        let covered = engines.iter().filter(|&&(index, _)| config.covers(rule, index));
        let mut names = covered.map(|(_, pin)| &pin.name.value).peekable();
        if names.peek().is_some() {
            let message = format_args!(
                "this limit covers the search engines {}; on status 429 Google slows its crawl of the whole host, and \
                 after some days it drops pages; add `except = [\"search\"]` unless you mean that",
                Listed::new(names)
            );
            report.add(codes::LIMITS_SEARCH, span, message);
        }
    }
}
