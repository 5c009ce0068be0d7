//! Which lines belong to which names. Crawlers disagree about that if a file is sloppy.

use alloc::{collections::BTreeMap, vec::Vec};

use super::lines::{Key, Line};

/// A way to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ParseMode {
    /// By RFC 9309. A line that is not valid is skipped.
    Standard,
    /// As Google does: misspelt keys count, and a name ends at its first odd character.
    Lenient,
    /// As crawlers that honour `Crawl-delay` do: leniently, and such a line ends a run of `User-agent` lines too.
    Extended,
}

/// The groups of a file in one reading. Those with the same names are one.
#[derive(Debug, Default)]
pub(super) struct Groups {
    /// The lines of each, as ascending indexes, without the `User-agent` lines.
    pub(super) lines: Vec<Vec<usize>>,
    /// By the name in lower case.
    pub(super) names: BTreeMap<Vec<u8>, Name>,
}

/// A name that the file has a group for.
#[derive(Debug)]
pub(super) struct Name {
    /// The index of the first `User-agent` line that has it.
    pub(super) line: usize,
    /// Indexes into [`Groups::lines`].
    pub(super) groups: Vec<usize>,
}

impl ParseMode {
    pub(super) fn takes(self, line: &Line<'_>) -> bool {
        self != Self::Standard || !line.is_misspelt
    }

    /// The name in a `User-agent` line.
    pub(super) fn name<'t>(self, line: &Line<'t>) -> &'t [u8] {
        if self == Self::Standard { line.value } else { line.first_word() }
    }

    fn ends_run(self, line: &Line<'_>) -> bool {
        let is_extension = matches!(line.key, Key::CrawlDelay | Key::Other);
        self.takes(line) && (line.key.is_rule() || (self == Self::Extended && is_extension))
    }
}

impl Groups {
    pub(super) fn read(lines: &[Line<'_>], reading: ParseMode) -> Self {
        let mut by_names: BTreeMap<Vec<Vec<u8>>, Vec<usize>> = BTreeMap::new();
        let mut groups = Self::default();
        let mut lines = lines.iter().enumerate().peekable();
        let is_name = |line: &Line<'_>| line.key == Key::UserAgent && reading.takes(line);
        while lines.next_if(|(_, line)| !is_name(line)).is_some() {}
        while lines.peek().is_some() {
            let (mut names, mut members, mut has_run_ended) = (Vec::new(), Vec::new(), false);
            while let Some((index, line)) = lines.next_if(|(_, line)| !(has_run_ended && is_name(line))) {
                has_run_ended |= reading.ends_run(line);
                match line.key {
                    Key::UserAgent if is_name(line) && !reading.name(line).is_empty() => {
                        let name = reading.name(line).to_ascii_lowercase();
                        groups.names.entry(name.clone()).or_insert(Name { line: index, groups: Vec::new() });
                        names.push(name);
                    }
                    Key::UserAgent | Key::SiteWide | Key::Unreadable => {}
                    _ => members.push(index),
                }
            }
            names.sort_unstable();
            names.dedup();
            by_names.entry(names).or_default().extend(members);
        }
        for (names, members) in by_names {
            for name in names {
                groups.names.entry(name).and_modify(|name| name.groups.push(groups.lines.len()));
            }
            groups.lines.push(members);
        }
        groups
    }

    pub(super) fn get(&self, name: &str) -> Option<&Name> {
        self.names.get(name.to_ascii_lowercase().as_bytes())
    }

    /// All the lines of these groups, in the file's order.
    pub(super) fn lines_of(&self, groups: &[usize]) -> Vec<usize> {
        let mut lines: Vec<_> = groups.iter().flat_map(|&group| &self.lines[group]).copied().collect();
        lines.sort_unstable();
        lines
    }
}
