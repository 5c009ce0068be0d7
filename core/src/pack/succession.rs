//! Decides which bundle to use when a new one is offered. Every holder and every front end uses this module.
//!
//! The new policy always takes effect at once. A source that has not expired is never lost, unless the configuration
//! dropped it. To achieve both, the source is carried over from the current bundle into the new one.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::robots::RobotsSpec;
use crate::verify::bundle::records::{Binding, Completeness, OwnedTables, SourceRecord};
use crate::verify::signature::keys_of;
use crate::{Bundle, BundleError, MAX_BUNDLE_SIZE, Source, SourceKind, Space, Timestamp};

/// The bundle to use from now on.
#[derive(Debug)]
#[non_exhaustive]
pub struct Succession {
    /// The bundle's bytes. They equal the offered bytes if nothing is carried over.
    pub bytes: Vec<u8>,
    /// The loaded bundle.
    pub bundle: Bundle,
    /// The URLs of the sources that were carried over from the current bundle. Each stays until its own expiry.
    pub carried: Vec<String>,
}

impl Bundle {
    /// Validates an offered bundle. If it names a source but has no unexpired copy, and the current bundle has one,
    /// that copy is carried over.
    pub fn succession(present: Option<&Self>, offered: Vec<u8>, now: Timestamp) -> Result<Succession, BundleError> {
        let bundle = Self::load(&offered)?;
        Ok(match present.and_then(|present| carry_over(present, &bundle, now)) {
            Some((bytes, carried)) => Succession { bundle: Self::load(&bytes)?, bytes, carried },
            None => Succession { bytes: offered, bundle, carried: Vec::new() },
        })
    }

    /// Like [`succession`](Self::succession), but returns only the bundle. For a front end that does not store the
    /// bytes.
    pub fn successor(present: Option<&Self>, offered: Vec<u8>, now: Timestamp) -> Result<Self, BundleError> {
        let bundle = Self::from_bytes(offered)?;
        match present.and_then(|present| carry_over(present, &bundle, now)) {
            Some((bytes, _)) => Self::from_bytes(bytes),
            None => Ok(bundle),
        }
    }
}

/// The offered bundle with the sources that it lacks, and their URLs. `None` if there is none to carry over.
// V8 compiles a function when it is first called, and a cold start needs none of this one.
#[cold]
#[inline(never)]
fn carry_over(present: &Bundle, offered: &Bundle, now: Timestamp) -> Option<(Vec<u8>, Vec<String>)> {
    // A source that was valid in example mode may not be valid in production.
    if present.tables().policy.space == Space::Example && offered.tables().policy.space == Space::Public {
        return None;
    }
    let mut in_force = BTreeMap::<_, u32>::new();
    for (index, source) in (0..).zip(present.sources()).filter(|(_, source)| source.is_in_force(now)) {
        in_force.insert(identity(present, source), index);
    }
    let lacking = (0..).zip(offered.sources()).filter(|(_, source)| !source.is_in_force(now));
    let moves = lacking.filter_map(|(to, source)| Some((*in_force.get(&identity(offered, source))?, to, source.url())));
    let mut moves: Vec<(u32, u32, &str)> = moves.collect();

    let from = (!moves.is_empty()).then(|| present.tables().copy())?;
    // Leave out the largest sources until the rest fit.
    while !moves.is_empty() {
        let mut carrier = Carrier { present, from: &from, to: offered.tables().copy(), set_lists: BTreeMap::new() };
        moves.iter().for_each(|&(from, to, _)| _ = carrier.carry(from, to));
        let bytes = carrier.to.finish();
        if bytes.len() <= MAX_BUNDLE_SIZE {
            moves.dedup_by_key(|&mut (.., url)| url);
            return Some((bytes, moves.into_iter().map(|(.., url)| url.into()).collect()));
        }
        let size = |source: u32| {
            let SourceRecord { addresses, robots, .. } = from.sources.get(source as usize)?;
            Some(2 * addresses.ipv4.range().len() + 5 * addresses.ipv6.range().len() + 20 * robots.lines.range().len())
        };
        moves.remove((0..moves.len()).max_by_key(|&index| size(moves[index].0))?);
    }
    None
}

fn identity<'b>(bundle: &'b Bundle, source: Source<'b>) -> (&'b str, SourceKind, &'b str) {
    (source.url(), source.kind(), bundle.tables().text(source.record.selection))
}

/// Copies sources from the present bundle's tables to the offered one's.
struct Carrier<'p> {
    present: &'p Bundle,
    from: &'p OwnedTables,
    to: OwnedTables,
    /// The new number of each set list that has been copied.
    set_lists: BTreeMap<u32, u32>,
}

impl Carrier<'_> {
    fn carry(&mut self, from: u32, to: u32) -> Option<()> {
        let (source, named) = (*self.from.sources.get(from as usize)?, *self.to.sources.get(to as usize)?);
        let mut ranges = self.from.ranges(source.addresses);
        ranges.renumber_sets(|set_list| self.copy_set_list(set_list));
        let addresses = self.to.add_ranges(&ranges);
        let keys = self.to.add_keys(&keys_of(self.present.tables(), &source));
        let robots = self.to.add_robots(&RobotsSpec::read(self.present.tables(), &source.robots));
        *self.to.sources.get_mut(to as usize)? =
            SourceRecord { url: named.url, selection: named.selection, addresses, keys, robots, ..source };
        if source.kind == SourceKind::Document {
            (0..self.to.services.len()).for_each(|service| _ = self.rebind(service, from, to));
        }
        Some(())
    }

    /// Binds a service to its entry in the carried document. Lists need no such step, since they do not name services.
    fn rebind(&mut self, service: usize, from: u32, to: u32) -> Option<()> {
        let record = *self.to.services.get(service)?;
        let [Binding { source, .. }] = *record.bindings.of(&self.to.bindings) else { return None };
        let name = self.to.text.get(record.name.range()).filter(|_| source == to)?;
        let before = self.present.service_named(name).map(|before| before.record);
        let (completeness, set_list) = match before.map(|before| (before, before.bindings.of(&self.from.bindings))) {
            Some((before, [old])) if old.source == from => {
                (before.completeness, self.copy_set_list(old.set_list.get()))
            }
            _ => (Completeness::NotInDocument, self.to.add_set_list([])),
        };
        self.to.services.get_mut(service)?.completeness = completeness;
        self.to.bindings.get_mut(record.bindings.range().start)?.set_list = set_list.into();
        Some(())
    }

    fn copy_set_list(&mut self, number: u32) -> u32 {
        *self.set_lists.entry(number).or_insert_with(|| {
            let sets = self.from.set_lists.get(number as usize).copied().unwrap_or_default();
            self.to.add_set_list(sets.of(&self.from.numbers).iter().map(|set| set.get()))
        })
    }
}
