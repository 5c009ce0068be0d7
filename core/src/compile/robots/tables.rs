//! From a file's groups to the tables that a lookup reads.
//!
//! Doubt goes for the crawler. So the file is read both strictly and leniently, a `Disallow` line counts only as it is
//! written, and an `Allow` line counts in any spelling.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::cmp::Reverse;

use super::groups::{Groups, Reading};
use super::lines::{Key, Line};
use super::pattern::{Pattern, folder_of_index_page, standard_length, written_length};

/// The most parts that a name's lines are kept in. The largest are shared with other names, and the rest are merged.
const MAX_PARTS: usize = 4;

/// The most bytes of lines in all parts. Only a file made for the purpose repeats its lines so often.
const MAX_COPIED_BYTES: usize = 4 * super::MAX_ROBOTS_SIZE;

#[derive(Clone, Debug, Default)]
pub(super) struct Tables {
    /// For each reading, the index of the group of each name in lower case.
    pub(super) names: [BTreeMap<Vec<u8>, u32>; 2],
    pub(super) groups: Vec<Group>,
    pub(super) parts: Vec<Part>,
}

/// All that the file says to one name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    pub(super) name: String,
    pub(super) parts: Vec<u32>,
}

/// Some lines, the longest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Part {
    pub(super) allow: Vec<Entry>,
    pub(super) disallow: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) pattern: Pattern,
    pub(super) length: usize,
    pub(super) number: u32,
    pub(super) text: String,
}

struct Builder<'l, 't> {
    lines: &'l [Line<'t>],
    tables: Tables,
    parts_by_lines: BTreeMap<Vec<usize>, u32>,
    copied_bytes: usize,
}

/// `None` if the tables would be too large.
pub(super) fn build(lines: &[Line<'_>]) -> Option<Tables> {
    let mut builder = Builder { lines, tables: Tables::default(), parts_by_lines: BTreeMap::new(), copied_bytes: 0 };
    let mut indexes = BTreeMap::new();
    for (slot, reading) in [Reading::Standard, Reading::Lenient].into_iter().enumerate() {
        let mut groups = Groups::read(lines, reading);
        for members in &mut groups.lines {
            members.retain(|&index| reading.takes(&lines[index]) && lines[index].has_pattern());
        }
        let mut parts_by_groups: BTreeMap<Vec<usize>, u32> = BTreeMap::new();
        for (key, name) in &groups.names {
            let mut own: Vec<_> =
                name.groups.iter().copied().filter(|&group| !groups.lines[group].is_empty()).collect();
            own.sort_by_key(|&group| (Reverse(groups.lines[group].len()), group));
            let merged = own.split_off(own.len().min(MAX_PARTS - 1));
            let mut parts = Vec::new();
            for members in own.into_iter().map(|group| [group].into()).chain((!merged.is_empty()).then_some(merged)) {
                if !parts_by_groups.contains_key(&members) {
                    let part =
                        builder.part(members.iter().flat_map(|&group| &groups.lines[group]).copied().collect())?;
                    parts_by_groups.insert(members.clone(), part);
                }
                parts.extend(parts_by_groups.get(&members));
            }
            let group = Group { name: String::from_utf8_lossy(reading.name(&lines[name.line])).into(), parts };
            let index = *indexes.entry(group.clone()).or_insert_with(|| {
                builder.tables.groups.push(group);
                builder.tables.groups.len() as u32 - 1
            });
            builder.tables.names[slot].insert(key.clone(), index);
        }
    }
    Some(builder.tables)
}

impl Builder<'_, '_> {
    fn part(&mut self, mut members: Vec<usize>) -> Option<u32> {
        members.sort_unstable();
        if let Some(&part) = self.parts_by_lines.get(&members) {
            return Some(part);
        }
        let mut part = Part::default();
        for line in members.iter().map(|&index| &self.lines[index]) {
            self.copied_bytes += line.text.len();
            let entry = |pattern, length| Entry {
                pattern,
                length,
                number: line.number,
                text: String::from_utf8_lossy(line.text).into(),
            };
            if line.key == Key::Disallow {
                part.disallow.push(entry(Pattern::as_written(line.value), standard_length(line.value)));
                continue;
            }
            for value in [line.value].into_iter().chain(folder_of_index_page(line.value).as_deref()) {
                let (written, decoded) = (Pattern::as_written(value), Pattern::decoded(value));
                part.allow.extend((decoded != written).then(|| entry(decoded, written_length(value))));
                part.allow.push(entry(written, written_length(value)));
            }
        }
        for entries in [&mut part.allow, &mut part.disallow] {
            entries.sort_by_key(|entry| Reverse(entry.length));
        }
        let index = self.tables.parts.len() as u32;
        self.tables.parts.push(part);
        self.parts_by_lines.insert(members, index);
        (self.copied_bytes <= MAX_COPIED_BYTES).then_some(index)
    }
}
