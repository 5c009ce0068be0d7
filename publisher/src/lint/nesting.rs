//! Advice on a prefix inside another. Only the longer one governs its addresses (Section 4.4.3).

use alloc::collections::btree_map::{BTreeMap, Entry};
use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use sailcheck_core::{Document, Listed, Prefix, Report};

use crate::codes;
use crate::senders::{OverBudget, SenderTable, Senders, Statement};

pub(super) fn check(document: &Document, report: &mut Report<'_>) {
    if check_within_budget(document, report).is_err() {
        let message = "too many services share too many prefixes to check them all for lost addresses";
        report.add(codes::TOO_INTRICATE, &(0..0), message);
    }
}

fn check_within_budget(document: &Document, report: &mut Report<'_>) -> Result<(), OverBudget> {
    let mut table = SenderTable::new();
    let mut losers: BTreeMap<[Senders; 2], Option<String>> = BTreeMap::new();
    let mut enclosing: Vec<(Prefix, Statement)> = Vec::new();
    let spans = first_occurrences(document);
    for (inner, (_, span)) in table.resolve(document, 0..).into_iter().zip(spans) {
        while enclosing.pop_if(|(outer, _)| !outer.contains(inner.0)).is_some() {}
        if let Some(&(outer, outer_statement)) = enclosing.last() {
            let (prefix, statement) = inner;
            let pair = [outer_statement.senders, statement.senders];
            let names = match losers.entry(pair) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(find_losers(document, &mut table, pair)?),
            };
            if let Some(names) = names {
                let message = format_args!(
                    "{prefix} overrides {outer} for its addresses, so they no longer confirm {names}; if that \
                     is not intended, also add it to the list that contains {outer}"
                );
                report.add(codes::ADDRESSES_LOST, span, message);
            } else if outer_statement.exclusive && !statement.exclusive {
                let message = format_args!(
                    "{prefix} is not exclusive, but it is inside the exclusive prefix {outer}; if that is not \
                     intended, list it in an exclusive set"
                );
                report.add(codes::EXCLUSIVE_LOST, span, message);
            }
        }
        enclosing.push(inner);
    }
    Ok(())
}

/// Where each resolved prefix is first written, in the order of the prefixes.
fn first_occurrences(document: &Document) -> Vec<(Prefix, &Range<usize>)> {
    let prefixes = document.contributing_sets().flat_map(|(_, set)| &set.prefixes);
    let mut occurrences: Vec<_> = prefixes.map(|prefix| (prefix.value, &prefix.span)).collect();
    occurrences.sort_unstable_by_key(|&(prefix, span)| (prefix, span.start));
    occurrences.dedup_by_key(|&mut (prefix, _)| prefix);
    occurrences
}

/// Names the services that send from the outer prefix but not from the inner one, if there are any.
fn find_losers(
    document: &Document,
    table: &mut SenderTable,
    [outer, inner]: [Senders; 2],
) -> Result<Option<String>, OverBudget> {
    if outer == inner {
        return Ok(None);
    }
    let (outer, inner) = (table.services(outer)?, table.services(inner)?);
    // The search ends after a few losers, and each other step passes a sender of the inner prefix.
    table.spend(inner.len())?;
    let mut rest = inner.iter().peekable();
    let losers = outer.iter().filter(|&index| {
        while rest.next_if(|&other| other < index).is_some() {}
        rest.peek() != Some(&index)
    });
    let mut names = losers
        .filter_map(|&index| document.services.get(index as usize))
        .map(|service| format!("`{}`", service.name.value))
        .peekable();
    Ok(names.peek().is_some().then(|| format!("{}", Listed::new(names))))
}
