//! A document as its reader would draw it: who sends from where, how its prefixes nest, and how long
//! it is in force. Every view is bounded, whatever the document, and says where each thing is written.

mod lifetime;
mod map;
mod places;
mod reasoning;
mod samples;
mod senders;
#[cfg(test)]
mod tests;

use alloc::{vec, vec::Vec};
use core::net::IpAddr;

use sailcheck_core::{Document, ListedService, Prefix, PrefixSet, Resolved, Space};
use serde::Serialize;

pub use lifetime::Lifetime;
pub use map::{MAX_BLOCKS, Region, Roll};
pub use places::{Place, Places};
pub use reasoning::Reasoning;
pub use samples::Sample;
pub use senders::{MAX_ROWS, Senders};

/// How many names one label spells out.
const NAMES_SHOWN: usize = 3;

/// A valid document, resolved for drawing.
#[derive(Debug)]
pub struct Outline {
    document: Document,
    places: Places,
    resolved: Vec<Resolved>,
    /// For each set, the ascending indexes of the services that reference it.
    users: Vec<Vec<usize>>,
}

/// The size of a document.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    services: usize,
    sets: usize,
    /// The distinct prefixes that affect a verdict.
    prefixes: usize,
    /// Whether it lists documentation prefixes, which no published document may.
    example_only: bool,
}

/// The first few of some names.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Names<'o> {
    shown: Vec<&'o str>,
    total: usize,
}

impl Outline {
    /// `places` must be those of the bytes that the document was read from.
    pub fn new(document: Document, places: Places) -> Self {
        let mut users = vec![Vec::new(); document.sets.len()];
        for (index, service) in document.services.iter().enumerate() {
            for &set in &service.sets {
                users.get_mut(set as usize).into_iter().for_each(|users| users.push(index));
            }
        }
        Self { resolved: document.resolve(), document, places, users }
    }

    /// Counts what the document holds.
    pub fn totals(&self) -> Totals {
        let mut written = self.document.sets.iter().flat_map(|set| &set.prefixes);
        Totals {
            services: self.document.services.len(),
            sets: self.document.sets.iter().filter(|set| set.name.is_some()).count(),
            prefixes: self.resolved.len(),
            example_only: written.any(|prefix| !Space::Public.permits(prefix.value)),
        }
    }

    fn set(&self, index: u32) -> Option<&PrefixSet> {
        self.document.sets.get(index as usize)
    }

    fn users_of(&self, set: u32) -> &[usize] {
        self.users.get(set as usize).map_or(&[], Vec::as_slice)
    }

    /// For each service, whether it references one of the sets.
    fn senders_from(&self, sets: &[u32]) -> Vec<bool> {
        let mut sends = vec![false; self.document.services.len()];
        for &service in sets.iter().flat_map(|&set| self.users_of(set)) {
            sends.get_mut(service).into_iter().for_each(|sends| *sends = true);
        }
        sends
    }

    /// The first names of the services that are marked.
    fn names(&self, marks: impl IntoIterator<Item = bool>) -> Names<'_> {
        let mut marked = self.all_names(marks);
        let shown: Vec<&str> = marked.by_ref().take(NAMES_SHOWN).collect();
        Names { total: shown.len() + marked.count(), shown }
    }

    fn all_names(&self, marks: impl IntoIterator<Item = bool>) -> impl Iterator<Item = &str> {
        self.document.service_names().zip(marks).filter_map(|(name, marked)| marked.then_some(name))
    }

    fn service_named(&self, name: &str) -> Option<&ListedService> {
        self.document.services.iter().find(|service| service.name.value == name)
    }

    fn resolved_as(&self, prefix: Prefix) -> Option<&Resolved> {
        self.resolved.get(self.resolved.binary_search_by_key(&prefix, |resolved| resolved.prefix).ok()?)
    }

    /// The resolved prefixes that hold this one and are shorter, from the outermost in.
    fn enclosing(&self, prefix: Prefix) -> impl DoubleEndedIterator<Item = &Resolved> {
        (0..prefix.length()).filter_map(move |length| self.resolved_as(Prefix::around(prefix.first(), length)))
    }

    /// The longest prefix that holds the address (Section 4.4.3).
    fn governing(&self, address: IpAddr) -> Option<&Resolved> {
        let alone = Prefix::around(address, 128);
        self.resolved_as(alone).or_else(|| self.enclosing(alone).next_back())
    }

    /// Where a prefix is written. Of several occurrences, one that makes it exclusive tells the most.
    fn place_of(&self, resolved: &Resolved) -> Option<Place> {
        let set =
            resolved.sets.iter().filter_map(|&set| self.set(set)).find(|set| set.exclusive == resolved.exclusive)?;
        set.prefixes
            .iter()
            .find(|written| written.value == resolved.prefix)
            .map(|written| self.places.of(&written.span))
    }
}
