//! Lists in rows of text: plain lines with comments, RFC 8805 geofeeds, and tables saved as CSV.
//!
//! Every row must have an address. An address inside a sentence, such as an error message, does not count.

mod cells;
mod lines;

use alloc::vec::Vec;
use core::net::IpAddr;
use core::ops::Range;

use super::labels::LabelKind;
use super::notation::{Extent, may_be_range, may_be_size, resembles_address};
use super::words::{ADDRESS, FAILURE, LABEL, MAYBE_ADDRESS, NEUTRAL, RETIRED, is_one_of};
use super::{Entries, codes, offset_in};
use crate::compile::diagnostic::Quoted;
use cells::{Cell, SEPARATORS, Splitter, mentions_address};

/// The rows that may stand above the first entry: a title, a date and the names of the columns.
const MAX_TITLE_ROWS: usize = 5;

/// `start` is the offset of the text in the input.
pub(super) fn read(text: &str, start: usize, entries: &mut Entries<'_, '_>) {
    let mut table = Table { text, start, entries, label_columns: Vec::new(), first_remark: None };
    let has_content = |row: &&str| row.contains(|character| !is_between_words(character));
    let rows = lines::rows(text).map(without_remark).filter(has_content);
    let Some(first) = rows.clone().next() else { return };
    let mut top = rows.clone().take(MAX_TITLE_ROWS + 1);
    if let Some(json) = top.clone().find(|row| row.starts_with('{') || row.starts_with("[\"") || *row == "[") {
        let message = "this looks like JSON, which can have no comment or title above it; remove those lines";
        return table.give_up(json, message);
    }
    let (mut splitter, mut cells) = (Splitter::new(), Vec::new());
    if !rows.clone().any(|row| {
        splitter.split(row, &mut cells);
        cells.iter().any(|cell| addresses_in(cell.text).is_some())
    }) {
        let message = format_args!("this is not a list: it starts with {}, and no row holds an entry", Quoted(first));
        return table.give_up(first, message);
    }
    if let Some(failure) = top.find(|row| reports_failure(row)) {
        return table.give_up(failure, format_args!("this is a message, not a list: it says {}", Quoted(failure)));
    }
    let mark = table.entries.mark();
    for (index, row) in rows.enumerate() {
        splitter.split(row, &mut cells);
        if table.entries.is_empty() && index < MAX_TITLE_ROWS && is_title(row) {
            table.title(row, &cells);
        } else {
            table.row(row, &cells);
        }
    }
    if let Some(remark) = table.first_remark
        && table.entries.is_one_address(mark)
        && !table.entries.report.has_errors()
    {
        let remedy = "if it is a list, put the words after `#`";
        table.give_up(remark, format_args!("one address with {} reads as a message; {remedy}", Quoted(remark)));
    }
}

struct Table<'t, 'e, 'r, 'i> {
    text: &'t str,
    start: usize,
    entries: &'e mut Entries<'r, 'i>,
    /// The columns whose title says that they hold labels, in order.
    label_columns: Vec<usize>,
    /// The first words that are neither a comment nor part of a geofeed.
    first_remark: Option<&'t str>,
}

impl<'t> Table<'t, '_, '_, '_> {
    fn span(&self, part: &str) -> Range<usize> {
        let at = self.start + offset_in(self.text, part);
        at..at + part.len()
    }

    fn give_up(&mut self, part: &str, message: impl core::fmt::Display) {
        self.entries.report.add(codes::UNREADABLE, &self.span(part), message);
    }

    fn refuse(&mut self, part: &str, fault: &str) {
        self.entries.refuse(&self.span(part), format_args!("{} {fault}", Quoted(part)));
    }

    fn add(&mut self, entry: &str) {
        self.entries.add(entry, &self.span(entry));
    }

    fn title(&mut self, row: &'t str, cells: &[Cell<'t>]) {
        self.entries.report.add(codes::SKIPPED, &self.span(row), "this row is skipped as a title; start it with `#`");
        self.label_columns = cells.iter().filter(|cell| is_one_of(cell.text, LABEL)).map(|cell| cell.column).collect();
        let names_addresses =
            |cell: &Cell<'_>| [ADDRESS, MAYBE_ADDRESS, NEUTRAL].iter().any(|keys| is_one_of(cell.text, keys));
        if !cells.iter().any(names_addresses) {
            self.first_remark.get_or_insert(row);
        }
    }

    fn row(&mut self, row: &'t str, cells: &[Cell<'t>]) {
        let found = cells.iter().filter_map(|cell| addresses_in(cell.text));
        let others = cells.iter().filter(|cell| addresses_in(cell.text).is_none());
        if found.clone().next().is_none() {
            return self.add(cells.first().map_or(row, |cell| cell.text));
        }
        if let Some(prose) = others.clone().find(|cell| mentions_address(cell.text)) {
            return self.refuse(prose.text, "has other text before its address; put a comma between them");
        }
        if let Some(size) = size_apart(cells) {
            return self.refuse(size, "may be the size of a network; join it to the address, as `192.0.2.0/24`");
        }
        if may_be_range(found.clone().flat_map(entries_in)) {
            return self.entries.refuse_pair(&self.span(row));
        }
        let mark = self.entries.mark();
        for addresses in found {
            if entries_in(addresses).all(resembles_address) {
                entries_in(addresses).for_each(|entry| self.add(entry));
            } else {
                self.refuse(addresses, "is not a prefix or a range; put `#` before a comment");
            }
        }
        if !is_geofeed(cells) {
            self.first_remark = self.first_remark.or(others.clone().next().map(|cell| cell.text));
        }
        if let Some(retired) = others.clone().find(|cell| is_one_of(cell.text, RETIRED)) {
            self.entries.retire(mark, &self.span(retired.text));
        }
        for label in others.filter(|cell| self.label_columns.binary_search(&cell.column).is_ok()) {
            self.entries.label(mark, label.text, &self.span(label.text), LabelKind::Group);
        }
    }
}

/// Removes a comment row, which starts with `;` and has no entry. Also removes a byte order mark, because concatenated
/// files keep one each.
fn without_remark(row: &str) -> &str {
    let row = row.trim_start_matches('\u{feff}').trim();
    let has_entry = || row.split(SEPARATORS).any(|cell| resembles_address(cell.trim_matches(is_between_words)));
    if row.starts_with(';') && !has_entry() { "" } else { row }
}

fn is_between_words(character: char) -> bool {
    character.is_whitespace() || SEPARATORS.contains(&character) || matches!(character, '"' | '\'')
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(is_between_words).filter(|word| !word.is_empty())
}

/// The cell from its first address on, which may follow the name of a host.
fn addresses_in(cell: &str) -> Option<&str> {
    if resembles_address(cell) {
        return Some(cell);
    }
    let (host, rest) = cell.split_once(' ')?;
    let is_host = host.trim_end_matches('.').contains('.')
        && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    Some(rest.trim_start()).filter(|rest| is_host && resembles_address(rest))
}

/// Each word, or the whole where that is one range with spaces around its dash.
fn entries_in(addresses: &str) -> impl Iterator<Item = &str> + Clone {
    let is_one = addresses.contains(' ') && Extent::parse(addresses).is_ok();
    addresses.split(move |character| !is_one && is_between_words(character)).filter(|entry| !entry.is_empty())
}

/// What follows a single address and may make it a network.
fn size_apart<'t>(cells: &[Cell<'t>]) -> Option<&'t str> {
    let mut parts = cells.iter().flat_map(|cell| {
        let addresses = addresses_in(cell.text);
        addresses.into_iter().flat_map(entries_in).chain(addresses.is_none().then_some(cell.text))
    });
    let address: IpAddr = parts.find_map(|part| part.parse().ok())?;
    parts.find(|part| may_be_size(part, address))
}

/// RFC 8805 has the address first, and then a country's code or nothing.
fn is_geofeed(cells: &[Cell<'_>]) -> bool {
    cells.iter().all(|cell| match cell.column {
        0 => resembles_address(cell.text),
        1 => cell.text.len() == 2,
        _ => true,
    })
}

fn is_title(row: &str) -> bool {
    row.contains(char::is_alphabetic) && !mentions_address(row)
}

fn reports_failure(row: &str) -> bool {
    words(row).any(|word| is_one_of(word.trim_matches(|end: char| end.is_ascii_punctuation()), FAILURE))
}
