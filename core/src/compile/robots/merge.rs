//! Merges the lines for the site's rules into the lines that a crawler already obeys.
//!
//! Among rules the first match wins, but in robots.txt the longest match wins. So the new lines are processed from last
//! to first, and each is made just long enough to beat the later ones.
//!
//! Two things must hold for every crawler: a path that the site's lines forbid stays forbidden, and a path that the
//! rules allow does not become forbidden. A line that would break either is left out.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::directive::{Directive, Directives};
use super::policies::CrawlerPolicy;

/// Lines that start alike must be compared in pairs. This many pairs take about a second.
const MAX_COMPARISONS: usize = 20_000_000;

/// The lines that a crawler's group needs.
#[derive(Debug, Default)]
pub(super) struct Merged {
    /// The indexes of the old lines that are still needed.
    pub(super) kept: Vec<usize>,
    pub(super) added: Vec<Directive>,
    /// The wanted lines that could not be written.
    pub(super) left_out: Vec<Directive>,
    /// Whether an old `Allow` is not copied, because the rules reject all that it allows.
    pub(super) drops_an_allow: bool,
    /// Whether a line has extra `*`.
    pub(super) is_lengthened: bool,
}

/// What happens to the lines that a crawler obeys today.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OldLines {
    /// They are in the crawler's own group, which merges with the new group.
    Stay,
    /// They are in a group that the new group overrides, so the lines that are still needed are copied.
    AreCopied,
}

struct Merger {
    old_allows: Directives,
    old_disallows: Directives,
    /// `asked_allows` has the wanted `Allow` lines. The next three fields have the lines as they are written. Their
    /// keys are indexes into the wanted lines.
    asked_allows: Directives,
    new_allows: Directives,
    new_disallows: Directives,
    written: BTreeMap<usize, Directive>,
    /// Old `Disallow` lines that are written again, long enough to beat a new `Allow`.
    restated: BTreeMap<usize, Directive>,
    left_out: Vec<Directive>,
}

/// `None` if it takes too much work.
pub(super) fn merge(policy: &CrawlerPolicy, old: &[Directive], old_lines: OldLines) -> Option<Merged> {
    let of_kind = |lines: &[Directive], is_allowed: bool| -> Directives {
        lines.iter().cloned().enumerate().filter(|(_, line)| line.is_allowed == is_allowed).collect()
    };
    let (asked_allows, asked_disallows) = (of_kind(&policy.lines, true), of_kind(&policy.lines, false));
    let is_copied = old_lines == OldLines::AreCopied;
    let is_rejected = |line: &Directive| asked_disallows.any_covers(line) && !asked_allows.any_overlaps(line);
    let is_void = |line: &Directive| is_copied && is_rejected(line) && line.implied().iter().all(is_rejected);
    let allows = old.iter().enumerate().filter(|(_, line)| line.is_allowed && !is_void(line));
    let mut kept: BTreeSet<usize> = allows.map(|(index, _)| index).collect();
    let with_implied =
        |&index: &usize| [Some(old[index].clone()), old[index].implied()].map(|line| Some((index, line?)));

    let mut merger = Merger {
        old_allows: kept.iter().flat_map(with_implied).flatten().collect(),
        old_disallows: of_kind(old, false),
        asked_allows,
        new_allows: Directives::default(),
        new_disallows: Directives::default(),
        written: BTreeMap::new(),
        restated: BTreeMap::new(),
        left_out: Vec::new(),
    };
    for (position, line) in policy.lines.iter().enumerate().rev() {
        match line.is_allowed {
            true => merger.add_allow(position, line, position < policy.exempt_lines),
            false => merger.add_disallow(position, line),
        }
        if merger.comparisons() > MAX_COMPARISONS {
            return None;
        }
    }
    let disallows = old.iter().enumerate().filter(|(_, line)| !line.is_allowed);
    kept.extend(disallows.filter(|(_, line)| !(is_copied && merger.has_replaced(line))).map(|(index, _)| index));
    let is_lengthened = merger.written.iter().any(|(&position, line)| line.value != policy.lines[position].value);
    Some(Merged {
        drops_an_allow: old.iter().enumerate().any(|(index, line)| line.is_allowed && !kept.contains(&index)),
        kept: kept.into_iter().collect(),
        is_lengthened: is_lengthened || !merger.restated.is_empty(),
        added: merger.restated.into_values().chain(merger.written.into_values()).collect(),
        left_out: merger.left_out,
    })
}

impl Merger {
    /// Adds a `Disallow`. That is always safe: it opens no path, and earlier `Allow` lines will be made to beat it.
    fn add_disallow(&mut self, position: usize, line: &Directive) {
        if self.old_disallows.any_covers(line) && !self.old_allows.any_overlaps(line) {
            return;
        }
        let is_admitted = |allow: &Directive| {
            self.asked_allows.overlapping(allow).any(|(earlier, asked)| earlier < position && asked.covers(allow))
        };
        let old = self.old_allows.overlapping(line).filter(|(_, allow)| !line.beats(allow) && !is_admitted(allow));
        let shortfall = old.chain(self.new_allows.overlapping(line)).map(|(_, allow)| line.shortfall(allow)).max();
        match line.lengthened(shortfall.unwrap_or(0)) {
            Some(line) => self.write(position, line),
            None => self.left_out.push(line.clone()),
        }
    }

    fn add_allow(&mut self, position: usize, line: &Directive, is_exempt_path: bool) {
        let rivals: Vec<_> =
            self.written_disallows(line).map(|(later, rival)| (later, line.shortfall(rival))).collect();
        let Some(shortfall) = rivals.iter().map(|&(_, shortfall)| shortfall).max() else { return };
        if self.old_disallows.any_covers(line) && !self.old_allows.any_overlaps(line) {
            return;
        }
        let safe = line.lengthened(shortfall).and_then(|line| Some((self.restatements_for(&line)?, line)));
        match safe {
            Some((restatements, line)) => {
                for (index, longer) in restatements {
                    if self.restated.get(&index).is_none_or(|known| known.value.len() < longer.value.len()) {
                        self.restated.insert(index, longer);
                    }
                }
                self.write(position, line);
            }
            // No rule allows the crawler here. The path is only exempt from enforcement, so the `Disallow` lines can
            // stay.
            None if is_exempt_path => self.left_out.push(line.clone()),
            None => self.left_out.extend(rivals.iter().filter_map(|(later, _)| self.written.remove(later))),
        }
    }

    /// Longer forms of the old `Disallow` lines, which keep a new `Allow` from opening their paths. `None` if that is
    /// impossible.
    fn restatements_for(&self, allow: &Directive) -> Option<Vec<(usize, Directive)>> {
        let mut restatements = Vec::new();
        for allow in [allow].into_iter().chain(&allow.implied()) {
            for (index, old) in self.old_disallows.overlapping(allow) {
                let is_open_already = |(_, other): (_, &Directive)| other.covers(allow) && other.beats(old);
                if old.beats(allow) || self.old_allows.overlapping(allow).any(is_open_already) {
                    continue;
                }
                let longer = old.lengthened(old.shortfall(allow)).filter(|_| old.is_certain)?;
                if self.old_allows.overlapping(old).any(|(_, other)| !old.beats(other) && !other.beats(&longer)) {
                    return None;
                }
                restatements.push((index, longer));
            }
        }
        Some(restatements)
    }

    /// Whether the new lines forbid all that an old `Disallow` does.
    fn has_replaced(&self, old: &Directive) -> bool {
        let meets_allow = |line: &Directive| self.old_allows.any_overlaps(line) || self.new_allows.any_overlaps(line);
        self.written_disallows(old).any(|(_, new)| new.covers(old)) && !meets_allow(old)
    }

    fn written_disallows<'a>(&'a self, line: &'a Directive) -> impl Iterator<Item = (usize, &'a Directive)> {
        self.new_disallows.overlapping(line).filter(|(position, _)| self.written.contains_key(position))
    }

    fn write(&mut self, position: usize, line: Directive) {
        let filed = if line.is_allowed { &mut self.new_allows } else { &mut self.new_disallows };
        line.implied().into_iter().chain([line.clone()]).for_each(|line| filed.insert(position, line));
        self.written.insert(position, line);
    }

    fn comparisons(&self) -> usize {
        let all = [&self.old_allows, &self.old_disallows, &self.asked_allows, &self.new_allows, &self.new_disallows];
        all.into_iter().map(Directives::comparisons).sum()
    }
}
