//! New prefixes for a document that exists. What does not change keeps its bytes, and every comment stays.

use alloc::collections::BTreeSet;
use alloc::{format, string::String, string::ToString, vec::Vec};
use core::ops::Range;

use sailcheck_core::{AddressList, Document, ListedService, Prefix, Space, Timestamp};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Import, ImportError, array, fitted, name_and_label};
use crate::renew::floor;

/// Whose prefixes an update replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    /// Those of the prefix set with this name.
    Set(&'a str),
    /// Those that this service lists itself, or else those of its one set. It may be written `NAME=LABEL`.
    Service(&'a str),
    /// Those of the document's one set, or of its one service that lists any.
    Only,
}

/// A table that can hold prefixes: the key of its array of tables, its index in that array, and its name.
type Table<'d> = (&'static str, usize, &'d str);

/// Text that takes the place of some bytes.
type Edit = (Range<usize>, String);

impl Import {
    /// The document, with the union of the lists in place of the target's prefixes. Of `self`, only `select` counts.
    ///
    /// `modified` moves if the prefixes change, and only then (Section 4.3).
    pub fn update(
        &self,
        bytes: &[u8],
        space: Space,
        target: Target<'_>,
        lists: &[AddressList],
        now: Timestamp,
    ) -> Result<String, ImportError> {
        let read = Document::parse(bytes, space);
        let invalid = || ImportError::Invalid(read.errors().cloned().collect());
        let (Some(document), Ok(text)) = (&read.value, core::str::from_utf8(bytes)) else { return Err(invalid()) };
        let (target, label) = match target {
            Target::Service(service) => (Target::Service(name_and_label(service).0), name_and_label(service).1),
            other => (other, None),
        };
        let (key, index, _) = table_of(document, target)?;
        let root = DeTable::parse(text).map_err(|_| invalid())?;
        let table = root.get_ref().get(key).and_then(|tables| tables.get_ref().get(index)).ok_or_else(invalid)?;
        let modified = floor(now, 1).max(floor(document.modified(), 1).plus_seconds(1));
        fitted(|form| {
            let prefixes = self.prefixes(lists, label, form)?;
            let (ipv4, ipv6) = prefixes.split_at(prefixes.partition_point(|prefix| prefix.first().is_ipv4()));
            let families = [("ipv4_prefixes", ipv4), ("ipv6_prefixes", ipv6)].into_iter();
            let mut edits: Vec<Edit> = families.filter_map(|(key, wanted)| edit(text, table, key, wanted)).collect();
            if !edits.is_empty() {
                edits.push((document.modified.span.clone(), modified.to_string()));
            }
            Ok(applied(text, edits))
        })
    }
}

fn table_of<'d>(document: &'d Document, target: Target<'_>) -> Result<Table<'d>, ImportError> {
    let set = |index: usize| Some(("prefix_sets", index, document.sets.get(index)?.name.as_ref()?.value.as_str()));
    let lists_own = |service: &ListedService| service.sets.iter().any(|&index| set(index as usize).is_none());
    let own = |(index, service): (usize, &'d ListedService)| ("services", index, service.name.value.as_str());
    let sets = (0..document.sets.len()).filter_map(set);
    let mut services = document.services.iter().enumerate();
    let tables: Vec<Table<'d>> = match target {
        Target::Only => sets.chain(services.filter(|(_, service)| lists_own(service)).map(own)).collect(),
        Target::Set(name) => {
            let mut named = sets.filter(|(.., other)| other.eq_ignore_ascii_case(name));
            return named.next().ok_or_else(|| ImportError::Unknown(name.into()));
        }
        Target::Service(name) => {
            let found = services.find(|(_, service)| service.name.value.eq_ignore_ascii_case(name));
            let (index, service) = found.ok_or_else(|| ImportError::Unknown(name.into()))?;
            if lists_own(service) || service.sets.is_empty() {
                return Ok(own((index, service)));
            }
            service.sets.iter().filter_map(|&index| set(index as usize)).collect()
        }
    };
    match tables.as_slice() {
        &[only] => Ok(only),
        others => Err(ImportError::Ambiguous(others.iter().map(|&(.., name)| name.into()).collect())),
    }
}

/// Makes the table's key hold these prefixes. `None` if it does already.
fn edit(text: &str, table: &Spanned<DeValue<'_>>, key: &str, wanted: &[Prefix]) -> Option<Edit> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if let Some(present) = table.get_ref().get(key) {
        let entries = array::entries(present);
        let is_same = entries.iter().map(|entry| &entry.value).collect::<BTreeSet<_>>().into_iter().eq(wanted);
        return (!is_same).then(|| (present.span(), array::rewritten(text, present.span(), &entries, wanted, newline)));
    }
    let anchor = ["ipv4_prefixes", "name"].into_iter().find_map(|key| table.get_ref().get(key));
    let end = anchor.filter(|_| !wanted.is_empty())?.span().end;
    let pair = format!("{key} = {}", array::rewritten("[]", 0..2, &[], wanted, newline));
    if text.get(table.span())?.starts_with('{') {
        return Some((end..end, format!(", {pair}")));
    }
    let line_end = text.get(end..)?.find(['\r', '\n']).map_or(text.len(), |offset| end + offset);
    Some((line_end..line_end, format!("{newline}{pair}")))
}

/// Of two edits at one place, the earlier comes first.
fn applied(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let mut text = String::from(text);
    for (span, replacement) in edits.into_iter().rev() {
        text.replace_range(span, &replacement);
    }
    text
}
