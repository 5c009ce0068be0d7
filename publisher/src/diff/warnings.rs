//! What a publisher must know before the new version replaces the old.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use core::net::IpAddr;
use core::ops::Range;

use sailcheck_core::{Document, Listed, Outcome, Prefix, PrefixSet, Report, Timestamp};

use super::compare::{Comparison, Group};
use crate::codes;

/// The most warnings with one code. More would only repeat the point for other addresses, and `Diff::changes` has the
/// details.
const MAX_OF_A_KIND: usize = 10;

/// Section 4.3: `modified` moves with the content, and only with it.
pub(super) fn check_modified(old: &Document, new: &Document, report: &mut Report<'_>) {
    let (before, span) = (old.modified(), &new.modified.span);
    let is_same = Meaning::of(old) == Meaning::of(new);
    if is_same && new.modified() != before {
        let message =
            format_args!("`modified` changed, but the services and prefix sets are the same; set it back to {before}");
        report.add(codes::MODIFIED_WITHOUT_CHANGE, span, message);
    } else if !is_same && new.modified() <= before {
        let message = format_args!(
            "the content changed, and `modified` is no later than the old {before}; write the time of this change"
        );
        report.add(codes::MODIFIED_NOT_ADVANCED, span, message);
    }
}

/// Section 8: warns where the new version refutes what the old one confirms.
pub(super) fn check_newly_refuted(new: &Document, comparison: &Comparison<'_>, report: &mut Report<'_>) {
    for group in comparison.groups.iter().filter(|group| group.is_newly_refuted()).take(MAX_OF_A_KIND) {
        let Some(service) = comparison.services(group).next() else { continue };
        let names = Listed::new(comparison.names(group).map(|name| format!("`{name}`")));
        let ranges = comparison.ranges(group);
        // Point at the prefix that now covers the addresses. If a prefix was removed instead, point at the service.
        let span = ranges.first().and_then(|range| span_of(range.first, new.contributing_sets().map(|(_, set)| set)));
        let message = format_args!(
            "this version refutes {names} from {}, which the old one confirms; stop sending from there before you publish",
            Listed::new(&ranges)
        );
        report.add(codes::REFUTED_BY_NEW, span.unwrap_or(&service.name.span), message);
    }
}

/// Section 8: warns where copies of the old version refute what the new one allows, and returns until when.
pub(super) fn check_old_copies(
    old: &Document,
    new: &Document,
    comparison: &Comparison<'_>,
    now: Timestamp,
    report: &mut Report<'_>,
) -> Option<Timestamp> {
    // The last copy of the old version is received just as the new one is published.
    let expiry = old.effective_expiry(now);
    if !comparison.complete {
        let message = format_args!(
            "too many services share too many prefixes to compare them all; send from no new address before {}",
            expiry.max(now)
        );
        report.add(codes::TOO_INTRICATE, &(0..0), message);
    }
    if expiry <= now {
        return None;
    }
    let is_newly_allowed = |group: &&Group| group.transition.before == Outcome::Refuted && group.announces_traffic();
    let mut newly_allowed = comparison.groups.iter().filter(is_newly_allowed).peekable();
    let safe_from = (newly_allowed.peek().is_some() || !comparison.complete).then_some(expiry);
    for group in newly_allowed.take(MAX_OF_A_KIND) {
        let Some(service) = comparison.services(group).next() else { continue };
        let names = Listed::new(comparison.names(group).map(|name| format!("`{name}`")));
        let ranges = comparison.ranges(group);
        let sets = service.sets.iter().filter_map(|&set| new.sets.get(set as usize));
        let span = ranges.first().and_then(|range| span_of(range.first, sets));
        let from = if group.is_elsewhere() { "unlisted addresses".into() } else { format!("{}", Listed::new(&ranges)) };
        let message = format_args!(
            "copies of the old version refute {names} from {from}; if you publish now, send from there only after {expiry}"
        );
        report.add(codes::REFUTED_BY_OLD, span.unwrap_or(&service.name.span), message);
    }
    safe_from
}

/// Where the longest prefix around the address is written, of those in these sets.
fn span_of<'d>(address: IpAddr, sets: impl Iterator<Item = &'d PrefixSet>) -> Option<&'d Range<usize>> {
    let around =
        sets.flat_map(|set| &set.prefixes).filter(|prefix| prefix.value.contains(Prefix::around(address, 128)));
    around.max_by_key(|prefix| prefix.value.length()).map(|prefix| &prefix.span)
}

/// What a document says, apart from its times and from the order and notation that it is written in.
#[derive(PartialEq)]
struct Meaning<'d> {
    /// By name: whether it is exclusive, and its prefixes.
    sets: BTreeMap<&'d str, (bool, BTreeSet<Prefix>)>,
    /// By name: whether it is exhaustive, the names of its sets, and its own prefixes.
    services: BTreeMap<&'d str, (bool, BTreeSet<&'d str>, BTreeSet<Prefix>)>,
}

impl<'d> Meaning<'d> {
    fn of(document: &'d Document) -> Self {
        let name = |set: &'d PrefixSet| set.name.as_ref().map(|name| name.value.as_str());
        let prefixes = |set: &'d PrefixSet| set.prefixes.iter().map(|prefix| prefix.value);
        let sets = document.sets.iter().filter_map(|set| Some((name(set)?, (set.exclusive, prefixes(set).collect()))));
        let services = document.services.iter().map(|service| {
            let sets = || service.sets.iter().filter_map(|&set| document.sets.get(set as usize));
            let own = sets().filter(|set| set.name.is_none()).flat_map(prefixes).collect();
            (service.name.value.as_str(), (service.exhaustive, sets().filter_map(name).collect(), own))
        });
        Self { sets: sets.collect(), services: services.collect() }
    }
}
