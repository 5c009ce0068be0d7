//! Keys that are misspelt or in the wrong table.
//!
//! Unknown keys are ignored (Section 4.3), so a typo in a known key would go unnoticed. Each mistake gives one
//! diagnostic. If the mistake makes the document invalid, it is reported as that error.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::fmt;

use super::codes;
use crate::compile::diagnostic::{Code, Located, Quoted, Report};
use crate::compile::toml_reader::Table;
use crate::compile::toml_reader::suggest::close_match;

/// The most unknown keys that are compared with the known keys. A document could have 50,000.
const MAX_CHECKS: usize = 1000;

/// Keys that other formats use for addresses. Ignoring one would leave an exhaustive service refuted everywhere.
const GUESSES: &[(&str, &str)] = &[
    ("addresses", "ipv4_prefixes"),
    ("cidrs", "ipv4_prefixes"),
    ("ip_ranges", "ipv4_prefixes"),
    ("ips", "ipv4_prefixes"),
    ("ipv4", "ipv4_prefixes"),
    ("ipv6", "ipv6_prefixes"),
    ("prefixes", "ipv4_prefixes"),
    ("ranges", "ipv4_prefixes"),
    ("sets", "prefix_sets"),
];

/// A table of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// The top level.
    Root,
    /// A prefix set, by its index in `Document::sets`.
    Set(usize),
    /// A service, by its index in `Document::services`.
    Service(usize),
}

impl Owner {
    const KINDS: [Self; 3] = [Self::Root, Self::Set(0), Self::Service(0)];

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Root => &["schema", "modified", "expires", "expires_after", "prefix_sets", "services"],
            Self::Set(_) => &["name", "ipv4_prefixes", "ipv6_prefixes", "exclusive"],
            Self::Service(_) => &["name", "prefix_sets", "ipv4_prefixes", "ipv6_prefixes", "exhaustive"],
        }
    }

    fn home(self) -> &'static str {
        match self {
            Self::Root => "above the first table",
            Self::Set(_) => "to a `[[prefix_sets]]` table",
            Self::Service(_) => "to a `[[services]]` table",
        }
    }
}

/// The known keys that the publisher meant to write, each with the table that it was meant for.
pub(super) type IntendedKeys = BTreeSet<(&'static str, Owner)>;

#[derive(Default)]
pub(super) struct Typos<'a> {
    /// Keyed by the intended key, the intended table, and the offset of the mistake.
    found: BTreeMap<(&'static str, Owner, usize), Typo<'a>>,
    checks: usize,
}

struct Typo<'a> {
    key: Located<&'a str>,
    meant: &'static str,
    /// The kind of table that it belongs in, if it is spelt right.
    home: Option<Owner>,
    /// The error that it causes.
    error: Option<Code>,
}

impl<'a> Typos<'a> {
    pub(super) fn check(&mut self, table: &Table<'a>, owner: Owner) {
        let unknown = table.keys().filter(|key| !owner.keys().contains(&key.value));
        for key in unknown.take(MAX_CHECKS - self.checks) {
            self.checks += 1;
            let misplaced = Owner::KINDS.into_iter().rev().find_map(|home| {
                home.keys().iter().find(|&&known| known == key.value).map(|&known| (known, Some(home)))
            });
            let typo = misplaced.or_else(|| Some((intended_key(key.value, owner)?, None)));
            // A `name` at the top is a title. Nobody who writes one expects it to have an effect.
            if let Some((meant, home)) = typo.filter(|&(meant, _)| (meant, owner) != ("name", Owner::Root)) {
                let owner = home.filter(|&home| home == Owner::Root).unwrap_or(owner);
                self.found.insert((meant, owner, key.span.start), Typo { key, meant, home, error: None });
            }
        }
    }

    /// If a misspelt or misplaced key explains why the table lacks `key`, reports that mistake as `error`. Returns
    /// whether there was one.
    pub(super) fn blame(&mut self, key: &'static str, owner: Owner, error: Code) -> bool {
        let typo = self.found.range_mut((key, owner, 0)..=(key, owner, usize::MAX)).next();
        typo.map(|(_, typo)| typo.error = Some(error)).is_some()
    }

    pub(super) fn report(self, report: &mut Report<'_>) -> IntendedKeys {
        let mut typos: Vec<_> = self.found.values().collect();
        typos.sort_by_cached_key(|typo| typo.key.span.start);
        for typo in typos {
            let warning = if typo.home.is_some() { codes::MISPLACED_KEY } else { codes::MISSPELT_KEY };
            report.add(typo.error.unwrap_or(warning), &typo.key.span, typo);
        }
        let mut meant = IntendedKeys::new();
        meant.extend(self.found.into_keys().map(|(meant, owner, _)| (meant, owner)));
        meant
    }
}

/// The key of that table which an unknown one was likely meant to be.
fn intended_key(key: &str, owner: Owner) -> Option<&'static str> {
    let guess = GUESSES.iter().find(|(guess, _)| guess.eq_ignore_ascii_case(key)).map(|&(_, meant)| meant);
    guess.filter(|meant| owner.keys().contains(meant)).or_else(|| close_match(key, owner.keys().iter().copied()))
}

impl fmt::Display for Typo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (key, meant) = (Quoted(self.key.value), self.meant);
        match self.home {
            Some(home) => {
                write!(f, "the key {key} means nothing in this table and is ignored; move it {}", home.home())
            }
            None => write!(f, "the key {key} is unknown and ignored; did you mean `{meant}`?"),
        }
    }
}
