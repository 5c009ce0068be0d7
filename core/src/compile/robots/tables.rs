//! Turns a file's lines into the groups that a bundle stores.
//!
//! The crawler gets the benefit of the doubt, so the file is read both strictly and leniently.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::cmp::Reverse;

use super::groups::{Groups, ParseMode};
use super::lines::{Key, Line};
use super::pattern::{Pattern, folder_of_index_page, standard_length, written_length};
use crate::pack::robots::{LineSpec, NameSpec, PartSpec, RobotsSpec};

/// The most parts that a name's lines are kept in. The largest are shared with other names, and the rest are merged.
const MAX_PARTS: usize = 4;

/// The most bytes of lines in all parts. Only a malicious file repeats its lines so often.
const MAX_COPIED_BYTES: usize = 4 * super::MAX_ROBOTS_SIZE;

/// The patterns of one line, each with an index of `RobotsSpec::lines`.
type LinePatterns = Vec<(Vec<u8>, u32)>;

struct Builder<'l, 't> {
    lines: &'l [Line<'t>],
    patterns: Vec<LinePatterns>,
    parts: Vec<PartSpec>,
    parts_by_lines: BTreeMap<Vec<usize>, u32>,
    copied_bytes: usize,
}

/// `None` if it would be too large.
pub(super) fn build(lines: &[Line<'_>]) -> Option<RobotsSpec> {
    let (patterns, by_length) = patterns(lines);
    let mut builder = Builder { lines, patterns, parts: Vec::new(), parts_by_lines: BTreeMap::new(), copied_bytes: 0 };
    let mut names: BTreeMap<Vec<u8>, NameSpec> = BTreeMap::new();
    for (slot, reading) in [ParseMode::Standard, ParseMode::Lenient].into_iter().enumerate() {
        let mut groups = Groups::read(lines, reading);
        for members in &mut groups.lines {
            members.retain(|&index| reading.takes(&lines[index]) && lines[index].has_pattern());
        }
        let mut parts_by_groups = BTreeMap::new();
        for (key, name) in groups.names {
            let mut parts = Vec::new();
            for together in batches(&name.groups, &groups.lines) {
                let part = match parts_by_groups.get(&together) {
                    Some(&part) => part,
                    None => builder.part(together.iter().flat_map(|&group| &groups.lines[group]).copied().collect())?,
                };
                parts_by_groups.insert(together, part);
                parts.push(part);
            }
            let name = String::from_utf8_lossy(reading.name(&lines[name.line])).into();
            names.entry(key).or_insert(NameSpec { name, parts: [None, None] }).parts[slot] = Some(parts);
        }
    }
    Some(RobotsSpec { names: names.into_values().collect(), parts: builder.parts, lines: by_length })
}

/// One name's groups, in as many batches as it may have parts.
fn batches(groups: &[usize], lines: &[Vec<usize>]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut alone: Vec<_> = groups.iter().copied().filter(|&group| !lines[group].is_empty()).collect();
    alone.sort_by_key(|&group| (Reverse(lines[group].len()), group));
    let rest = alone.split_off(alone.len().min(MAX_PARTS - 1));
    alone.into_iter().map(|group| [group].into()).chain((!rest.is_empty()).then_some(rest))
}

/// The patterns of each line, and the lines that they point to.
fn patterns(lines: &[Line<'_>]) -> (Vec<LinePatterns>, Vec<LineSpec>) {
    let mut values = Vec::new();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| line.has_pattern()) {
        if line.key == Key::Disallow {
            values.push((standard_length(line.value), index, Vec::from([Pattern::as_written(line.value)])));
            continue;
        }
        for value in [line.value].into_iter().chain(folder_of_index_page(line.value).as_deref()) {
            let mut spellings = Vec::from([Pattern::as_written(value), Pattern::decoded(value)]);
            spellings.dedup();
            values.push((written_length(value), index, spellings));
        }
    }
    values.sort_by_key(|&(length, index, _)| (Reverse(length), index));
    let (mut patterns, mut by_length) = (alloc::vec![Vec::new(); lines.len()], Vec::new());
    for (rank, (length, index, spellings)) in (0..).zip(values) {
        patterns[index].extend(spellings.into_iter().map(|pattern| (pattern.into_bytes(), rank)));
        let Line { number, text, .. } = lines[index];
        by_length.push(LineSpec { number, length: length as u32, text: String::from_utf8_lossy(text).into() });
    }
    (patterns, by_length)
}

impl Builder<'_, '_> {
    fn part(&mut self, mut members: Vec<usize>) -> Option<u32> {
        members.sort_unstable();
        if let Some(&part) = self.parts_by_lines.get(&members) {
            return Some(part);
        }
        let mut part = PartSpec::default();
        for &index in &members {
            let kind = if self.lines[index].key == Key::Allow { &mut part.allow } else { &mut part.disallow };
            kind.extend_from_slice(&self.patterns[index]);
            self.copied_bytes += self.lines[index].text.len();
        }
        // Of lines with one pattern only the longest can decide.
        for kind in [&mut part.allow, &mut part.disallow] {
            kind.sort_unstable();
            kind.dedup_by(|next, kept| next.0 == kept.0);
        }
        let index = self.parts.len() as u32;
        self.parts.push(part);
        self.parts_by_lines.insert(members, index);
        (self.copied_bytes <= MAX_COPIED_BYTES).then_some(index)
    }
}
