//! The labels that a list gives its entries, and what `select` takes by them.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec, vec::Vec};
use core::ops::Range;

use super::codes;
use crate::compile::diagnostic::{Located, Quoted, Report};

/// In `select`, this takes every entry.
const ALL: &str = "*";

/// How many of a list's labels a diagnostic spells out.
const LABELS_SHOWN: usize = 10;

/// Each label is stored once for a run of entries, so a long label costs no more than its own text.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    /// Each label and a line feed.
    text: String,
    /// One for each label. No run ends before an earlier one does.
    runs: Vec<Run>,
    /// The first position where the list separates addresses into groups that the labels do not show.
    division: Option<Range<usize>>,
}

#[derive(Clone, Debug)]
struct Run {
    /// Indexes of entries, in the order of reading.
    entries: Range<u32>,
    /// Where the label stands in the input.
    span: Range<u32>,
    kind: LabelKind,
}

/// What it means that only some entries have a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LabelKind {
    /// The label means nothing special, as with `ipv4`.
    Neutral,
    /// The entries belong to one service in JAFAR. The list can still be used whole.
    JafarService,
    /// The entries are a separate group, so the list needs `select`.
    Group,
}

impl Labels {
    pub(super) fn add(&mut self, label: &str, span: &Range<usize>, kind: LabelKind, entries: Range<usize>) {
        if !entries.is_empty() && !label.is_empty() {
            self.text.extend(label.chars().map(|character| if character.is_control() { ' ' } else { character }));
            self.text.push('\n');
            let narrow = |range: &Range<usize>| range.start as u32..range.end as u32;
            self.runs.push(Run { entries: narrow(&entries), span: narrow(span), kind });
        }
    }

    pub(super) fn divide(&mut self, span: &Range<usize>) {
        self.division.get_or_insert_with(|| span.clone());
    }

    /// Forgets the labels of the entries from this index on.
    pub(super) fn truncate(&mut self, index: usize) {
        while self.runs.pop_if(|run| run.entries.start as usize >= index).is_some() {
            self.text.pop();
            self.text.truncate(self.text.rfind('\n').map_or(0, |end| end + 1));
        }
    }

    /// For each of that many entries, whether it carries one of the labels, letter case aside.
    pub(super) fn taken(&self, select: &[String], entries: usize) -> Vec<bool> {
        let mut taken = vec![select.is_empty() || select.iter().any(|wanted| wanted == ALL); entries];
        for (label, run) in self.text.lines().zip(&self.runs) {
            if select.iter().any(|wanted| wanted.eq_ignore_ascii_case(label)) {
                taken.get_mut(run.entries.start as usize..run.entries.end as usize).unwrap_or_default().fill(true);
            }
        }
        taken
    }

    /// The first label of this kind that some of that many entries lack.
    pub(super) fn first_partial(&self, kind: LabelKind, entries: usize) -> Option<Located<&str>> {
        let of_kind = || self.text.lines().zip(&self.runs).filter(|(_, run)| run.kind == kind);
        // For each label of the first entry, how many entries in a row have it.
        let mut covered = BTreeMap::<String, u32>::new();
        for (label, run) in of_kind() {
            let label = label.to_ascii_lowercase();
            if run.entries.start <= covered.get(&label).copied().unwrap_or(0) {
                covered.insert(label, run.entries.end);
            }
        }
        let is_whole = |label: &str| covered.get(&label.to_ascii_lowercase()) == Some(&(entries as u32));
        let (value, run) = of_kind().find(|(label, _)| !is_whole(label))?;
        Some(Located { value, span: run.span.start as usize..run.span.end as usize })
    }

    /// Reports labels that match no entry, and a missing `select` where the list needs one.
    pub(super) fn check(&self, select: &[String], entries: usize, report: &mut Report<'_>) {
        let remedy = core::fmt::from_fn(|f| {
            let mut shown = Vec::new();
            for label in self.text.lines() {
                if shown.len() < LABELS_SHOWN && !shown.contains(&label) {
                    write!(f, "{} {}", if shown.is_empty() { "its labels include" } else { "," }, Quoted(label))?;
                    shown.push(label);
                }
            }
            if shown.is_empty() { f.write_str("it has no labels, so select none") } else { Ok(()) }
        });
        if select.is_empty()
            && let Some(span) =
                self.division.clone().or_else(|| Some(self.first_partial(LabelKind::Group, entries)?.span))
        {
            let cause =
                "the list has several groups of addresses, so name the labels to use in `select`, or `*` for all";
            report.add(codes::NEEDS_SELECT, &span, format_args!("{cause}; {remedy}"));
        }
        let is_used = |wanted: &str| wanted == ALL || self.text.lines().any(|label| label.eq_ignore_ascii_case(wanted));
        let unused: Vec<&String> = select.iter().filter(|wanted| !is_used(wanted)).collect();
        let code = if unused.len() == select.len() { codes::EMPTY } else { codes::UNUSED_LABEL };
        for label in unused {
            report.add(code, &(0..0), format_args!("no entry of the list is labelled {}; {remedy}", Quoted(label)));
        }
    }
}
