//! Compares `Allow` and `Disallow` lines: which URLs they both match, and which line wins.

use alloc::{collections::BTreeMap, vec::Vec};
use core::cell::Cell;
use core::ops::Bound;

use super::pattern::{Pattern, folder_of_index_page, is_unreserved, standard_length, written_length};

/// One `Allow` or `Disallow` line.
#[derive(Clone, Debug)]
pub(super) struct Directive {
    pub(super) is_allowed: bool,
    pub(super) value: Vec<u8>,
    /// Whether every crawler reads it.
    pub(super) is_certain: bool,
    written: Pattern,
    decoded: Pattern,
    /// The line's length as Google counts it, as RFC 9309 does, and as libraries do that escape all punctuation first.
    lengths: [isize; 3],
}

impl Directive {
    pub(super) fn new(is_allowed: bool, value: &[u8]) -> Self {
        let body = value.strip_suffix(b"$").unwrap_or(value);
        let is_escaped = |byte: &&u8| byte.is_ascii() && !is_unreserved(**byte) && !b"/*=%".contains(byte);
        let standard = standard_length(value);
        let lengths = [written_length(value), standard, standard + 2 * body.iter().filter(is_escaped).count()];
        let (written, decoded) = (Pattern::as_written(value), Pattern::decoded(value));
        Self {
            is_allowed,
            value: value.into(),
            is_certain: true,
            written,
            decoded,
            lengths: lengths.map(usize::cast_signed),
        }
    }

    pub(super) fn text(&self) -> Vec<u8> {
        [if self.is_allowed { &b"Allow: "[..] } else { b"Disallow: " }, &self.value].concat()
    }

    /// The extra line that some crawlers infer from `Allow: /a/index.html`.
    pub(super) fn implied(&self) -> Option<Self> {
        let folder = folder_of_index_page(&self.value).filter(|_| self.is_allowed)?;
        Some(Self { is_certain: false, ..Self::new(true, &folder) })
    }

    pub(super) fn pattern(&self) -> &Pattern {
        &self.written
    }

    /// Whether it matches every target that the other does, for every crawler.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.is_certain && self.written.covers(&other.written)
    }

    /// Whether some target matches both, for some crawler.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.decoded.overlaps(&other.decoded) || self.written.overlaps(&other.written)
    }

    /// Whether it wins where both match, for every crawler. The longer line wins, and `Allow` wins a tie.
    pub(super) fn beats(&self, other: &Self) -> bool {
        self.shortfall(other) == 0
    }

    /// How much longer it must be to beat the other.
    pub(super) fn shortfall(&self, other: &Self) -> usize {
        let needed = |(own, other): (&isize, isize)| other + isize::from(!self.is_allowed) - own;
        self.lengths.iter().zip(other.lengths).map(needed).max().unwrap_or(0).max(0).cast_unsigned()
    }

    /// The same pattern with `by` extra `*`, which make it longer but match nothing new. `None` for an exact pattern,
    /// which has no room for a `*`.
    pub(super) fn lengthened(&self, by: usize) -> Option<Self> {
        if by == 0 {
            return Some(self.clone());
        }
        let at = match self.value.ends_with(b"$") {
            true => self.value.iter().rposition(|&byte| byte == b'*')?,
            false => self.value.len(),
        };
        Some(Self::new(self.is_allowed, &[&self.value[..at], &b"*".repeat(by), &self.value[at..]].concat()))
    }
}

/// Directives, indexed by their stems so that overlapping ones are found without a full scan.
#[derive(Default)]
pub(super) struct Directives {
    by_stem: BTreeMap<Vec<u8>, Vec<(usize, Directive)>>,
    /// How many have been compared in all searches.
    comparisons: Cell<usize>,
}

impl Directives {
    /// `key` is returned with the directive by searches.
    pub(super) fn insert(&mut self, key: usize, directive: Directive) {
        self.by_stem.entry(directive.decoded.stem().into()).or_default().push((key, directive));
    }

    pub(super) fn overlapping<'a>(&'a self, with: &'a Directive) -> impl Iterator<Item = (usize, &'a Directive)> {
        let stem = with.decoded.stem();
        let shorter = (0..stem.len()).filter_map(|length| self.by_stem.get(&stem[..length]));
        let longer = self.by_stem.range::<[u8], _>((Bound::Included(stem), Bound::Unbounded));
        let related = shorter.chain(longer.take_while(|(own, _)| own.starts_with(stem)).map(|(_, filed)| filed));
        let compared = related.flatten().inspect(|_| self.comparisons.update(|count| count + 1));
        compared.filter(|(_, own)| own.overlaps(with)).map(|(key, own)| (*key, own))
    }

    pub(super) fn any_overlaps(&self, with: &Directive) -> bool {
        self.overlapping(with).next().is_some()
    }

    pub(super) fn any_covers(&self, other: &Directive) -> bool {
        self.overlapping(other).any(|(_, own)| own.covers(other))
    }

    pub(super) fn comparisons(&self) -> usize {
        self.comparisons.get()
    }
}

impl FromIterator<(usize, Directive)> for Directives {
    fn from_iter<I: IntoIterator<Item = (usize, Directive)>>(items: I) -> Self {
        let mut directives = Self::default();
        items.into_iter().for_each(|(key, directive)| directives.insert(key, directive));
        directives
    }
}
