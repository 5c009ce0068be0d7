//! The fields of one object that give addresses: alone, as two ends, or as a network and its length.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::net::IpAddr;
use core::ops::Range;

use super::events::{Event, Value};
use crate::compile::lists::Entries;
use crate::compile::lists::labels::LabelKind;
use crate::compile::lists::notation::{Extent, may_be_range, resembles_address};
use crate::compile::lists::words::{ADDRESS, AMBIGUOUS_SIZE, FIRST, LAST, LENGTH, MAYBE_ADDRESS};

#[derive(Default)]
pub(super) struct Record {
    addresses: Vec<Field>,
    /// Addresses under unknown keys. They count only if `select` names the key.
    unexplained: Vec<Field>,
    /// The suffixes that turn an address into a network or a range: `/24` or `-192.0.2.9`.
    extents: Vec<String>,
    /// Whether a field says that a single address would be only the start of a range.
    needs_extent: bool,
}

struct Field {
    key: String,
    text: String,
    span: Range<usize>,
}

impl Record {
    pub(super) fn take(&mut self, event: &Event<'_>) {
        let text = match event.value {
            Value::String(text) => text.into(),
            Value::Number(Some(number)) => number.to_string(),
            _ => return,
        };
        let (is_address, number) = (resembles_address(&text), text.trim_start_matches('/'));
        let field = || Field { key: event.key.into(), text: text.clone(), span: event.span.clone() };
        if event.has_key(ADDRESS) || is_address && event.has_key(MAYBE_ADDRESS) {
            self.addresses.push(field());
        } else if is_address && event.has_key(FIRST) {
            self.needs_extent = true;
            self.addresses.push(field());
        } else if is_address && event.has_key(LAST) {
            self.extents.push(["-", &text].concat());
        } else if event.has_key(LENGTH) {
            self.extents.push(["/", number].concat());
        } else if number.parse::<u64>().is_ok() && event.has_key(AMBIGUOUS_SIZE) {
            self.needs_extent |= number != "1";
        } else if is_address && Extent::parse(&text).is_ok() {
            self.unexplained.push(field());
        }
    }

    /// Adds the record's addresses. A length field is ignored for values that already have a prefix length.
    pub(super) fn close(self, entries: &mut Entries<'_, '_>) {
        let (single, whole): (Vec<_>, Vec<_>) =
            self.addresses.iter().partition(|address| address.text.parse::<IpAddr>().is_ok());
        add_each(&whole, entries);
        match (single.as_slice(), self.extents.as_slice()) {
            ([], _) => {}
            ([first], [extent]) => first.add(&[first.text.as_str(), extent].concat(), entries),
            (_, []) if !self.needs_extent => add_each(&single, entries),
            ([first, ..], _) => {
                let remedy = "give it one `prefix_length`, `netmask` or `end_ip`";
                entries.refuse(&first.span, format_args!("this address seems to start a range; {remedy}"));
            }
        }
        if let Some(first) = self.unexplained.first() {
            entries.divide(&first.span);
            add_each(&Vec::from_iter(&self.unexplained), entries);
        }
    }
}

impl Field {
    fn add(&self, text: &str, entries: &mut Entries<'_, '_>) {
        let mark = entries.mark();
        entries.add(text, &self.span);
        entries.label(mark, &self.key, &self.span, LabelKind::Neutral);
    }
}

fn add_each(fields: &[&Field], entries: &mut Entries<'_, '_>) {
    match fields {
        [first, ..] if may_be_range(fields.iter().map(|field| field.text.as_str())) => entries.refuse_pair(&first.span),
        _ => fields.iter().for_each(|field| field.add(&field.text, entries)),
    }
}
