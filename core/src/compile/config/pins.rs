//! The pinned names. A name has one origin, and combines the evidence of all the entries that list it.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use super::{Mode, Selection, codes};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::pack::site::Profile;
use crate::{HostPattern, Prefix};

/// The most lists for one name. A request that claims the name searches each of them.
const MAX_LISTS_PER_NAME: usize = 64;

/// The most pairs of a name and a source, prefix or pattern. Without this limit, a short configuration could need
/// gigabytes.
const MAX_PAIRS: usize = 500_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pins {
    pub(crate) list: Vec<Pin>,
    pub(crate) profiles: Vec<Profile>,
    pairs: usize,
    /// Indexes of the two lists: by lower-case name, and by profile.
    pin_indexes: BTreeMap<String, usize>,
    profile_indexes: BTreeMap<Profile, usize>,
    /// For each key directory, the profile that it was first pinned with.
    signers: BTreeMap<Selection, usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pin {
    pub(crate) name: Located<String>,
    /// An index of `Pins::profiles`.
    pub(crate) profile: usize,
    /// The mode that an entry gave it, if one did.
    pub(super) mode: Option<Mode>,
    pub(crate) evidence: EvidenceSpec,
}

/// What an entry says of all its names.
pub(crate) struct Entry<'a> {
    pub(super) origin: &'a str,
    pub(super) category: Option<&'a str>,
    pub(super) mode: Option<Mode>,
    pub(super) evidence: EvidenceSpec,
}

/// The evidence that a configuration gives for a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EvidenceSpec {
    pub(crate) document: Option<Selection>,
    pub(crate) lists: BTreeSet<Selection>,
    /// The lists of the operator's other crawlers. An address on them is neither confirmed nor refuted.
    pub(crate) operator_lists: BTreeSet<Selection>,
    /// Whether the site takes the lists and prefixes as complete. `None` without either.
    pub(crate) lists_exhaustive: Option<bool>,
    pub(crate) prefixes: BTreeSet<Prefix>,
    pub(crate) hosts: BTreeSet<HostPattern>,
    pub(crate) operator_hosts: BTreeSet<HostPattern>,
    pub(crate) key_directories: BTreeSet<Selection>,
    /// The URLs of the key directories, if the site checks no signatures. `Signature-Agent` can still claim the name by
    /// them.
    pub(crate) unchecked_signers: BTreeSet<String>,
    /// Whether the name also covers the tokens that start with it and a hyphen.
    pub(crate) family: bool,
    pub(crate) hosted_browser: bool,
    pub(crate) complete: bool,
    pub(crate) shared: bool,
}

impl EvidenceSpec {
    /// The number of pieces of evidence. Zero means that the name cannot be verified.
    pub(crate) fn len(&self) -> usize {
        usize::from(self.document.is_some())
            + self.lists.len()
            + self.prefixes.len()
            + self.hosts.len()
            + self.key_directories.len()
    }

    /// Merges in another entry's evidence, or says why the two conflict.
    fn join(&mut self, other: &Self) -> Result<(), &'static str> {
        self.document = self.document.or(other.document);
        self.lists.extend(&other.lists);
        self.operator_lists.extend(&other.operator_lists);
        self.prefixes.extend(&other.prefixes);
        self.hosts.extend(other.hosts.iter().cloned());
        self.operator_hosts.extend(other.operator_hosts.iter().cloned());
        self.key_directories.extend(&other.key_directories);
        self.unchecked_signers.extend(other.unchecked_signers.iter().cloned());
        self.family |= other.family;
        self.hosted_browser |= other.hosted_browser;
        self.complete |= other.complete;
        self.shared |= other.shared;
        self.lists_exhaustive = agreed(self.lists_exhaustive, other.lists_exhaustive)
            .ok_or("with a different `exhaustive`; use the same value in both entries")?;
        if self.document.is_some() && (self.lists_exhaustive.is_some() || !self.hosts.is_empty()) {
            return Err("and a name with a SAIL document cannot also have lists or hosts; keep one entry");
        }
        Ok(())
    }
}

/// Merges two optional settings. Returns `None` if both are set and differ.
fn agreed<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<Option<T>> {
    match (first, second) {
        (Some(first), Some(second)) if first != second => None,
        (first, second) => Some(first.or(second)),
    }
}

impl Pins {
    /// The index of a name, letter case aside.
    pub(crate) fn index(&self, name: &str) -> Option<usize> {
        self.pin_indexes.get(&name.to_ascii_lowercase()).copied()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Pin> {
        self.list.get(self.index(name)?)
    }

    pub(crate) fn profile_of(&self, pin: &Pin) -> Option<&Profile> {
        self.profiles.get(pin.profile)
    }

    /// The origin that a key directory is pinned to.
    pub(super) fn signer_origin(&self, directory: Selection) -> Option<&str> {
        Some(&self.profiles.get(*self.signers.get(&directory)?)?.origin)
    }

    /// Pins an entry's names. One that is pinned already gains the entry's evidence.
    pub(super) fn pin<'n>(
        &mut self,
        names: impl IntoIterator<Item = Located<&'n str>>,
        entry: &Entry<'_>,
        default_mode: Mode,
        report: &mut Report<'_>,
    ) {
        let profile = self.intern(entry.origin, entry.category, entry.mode.unwrap_or(default_mode));
        for name in names {
            self.pairs = self.pairs.saturating_add(entry.evidence.len());
            if self.pairs > MAX_PAIRS {
                let message = format_args!(
                    "the configuration has more than {MAX_PAIRS} pairs of a name and its evidence; configure \
                     fewer names"
                );
                return report.add(codes::TOO_MANY, &name.span, message);
            }
            let index = *self.pin_indexes.entry(name.value.to_ascii_lowercase()).or_insert_with(|| {
                self.list.push(Pin {
                    name: name.clone().map(String::from),
                    profile,
                    mode: entry.mode,
                    evidence: EvidenceSpec::default(),
                });
                self.list.len() - 1
            });
            if let Err(fault) = self.join(index, entry, profile, default_mode) {
                let origin =
                    self.list.get(index).and_then(|pin| self.profile_of(pin)).map_or("", |profile| &profile.origin);
                report.add(
                    codes::PINNED_TWICE,
                    &name.span,
                    format_args!("{} is already configured for {origin}, {fault}", Quoted(name.value)),
                );
            } else if self.list.get(index).is_some_and(|pin| pin.evidence.lists.len() > MAX_LISTS_PER_NAME) {
                let message = format_args!("a name can have at most {MAX_LISTS_PER_NAME} lists; merge some of them");
                return report.add(codes::TOO_MANY, &name.span, message);
            }
            for &directory in &entry.evidence.key_directories {
                self.signers.entry(directory).or_insert(profile);
                if let Some(origin) = self.signer_origin(directory).filter(|&origin| origin != entry.origin) {
                    let message = format_args!("this agent signs for {origin} already; a signer has one origin");
                    report.add(codes::PINNED_TWICE, &name.span, message);
                }
            }
        }
    }

    /// Merges an entry into a pinned name. `profile` is the entry's own. A category or mode that only one entry gives
    /// applies to the name.
    fn join(
        &mut self,
        index: usize,
        entry: &Entry<'_>,
        profile: usize,
        default_mode: Mode,
    ) -> Result<(), &'static str> {
        const OTHER_PROFILE: &str = "with a different origin, category or mode; use the same values in both entries";
        let Some(pin) = self.list.get_mut(index) else { return Ok(()) };
        pin.mode = agreed(pin.mode, entry.mode).ok_or(OTHER_PROFILE)?;
        let (mode, mut joined) = (pin.mode.unwrap_or(default_mode), pin.profile);
        if let Some(before) = self.profiles.get(joined).filter(|_| joined != profile).cloned() {
            let category = agreed(Some(&*before.category).filter(|category| !category.is_empty()), entry.category);
            let category = category.filter(|_| *before.origin == *entry.origin).ok_or(OTHER_PROFILE)?;
            joined = self.intern(entry.origin, category, mode);
        }
        let Some(pin) = self.list.get_mut(index) else { return Ok(()) };
        pin.profile = joined;
        pin.evidence.join(&entry.evidence)
    }

    fn intern(&mut self, origin: &str, category: Option<&str>, mode: Mode) -> usize {
        let profile = Profile {
            origin: origin.into(),
            category: category.unwrap_or_default().into(),
            enforce: mode == Mode::Enforce,
        };
        *self.profile_indexes.entry(profile).or_insert_with_key(|profile| {
            self.profiles.push(profile.clone());
            self.profiles.len() - 1
        })
    }
}
