//! Matching a text against a set of wildcard patterns, at a cost that does not grow with the set.
//!
//! Each pattern is filed in a trie under one of its literal pieces. The *anchored* trie has the pieces that must start
//! the text, and the *floating* trie those that may stand anywhere. The tries only find candidates. Each candidate is
//! then matched once, in linear time.

use tinyvec::TinyVec;

use super::bundle::records::{Node, PatternSet, Span, Tables};

/// Stands for any run of bytes in a stored pattern. It is not `*`, because a decoded path can hold that.
pub(crate) const WILDCARD: u8 = 0;

impl Tables<'_> {
    /// Calls `found` with the value of each pattern that matches the whole text.
    #[inline]
    pub(crate) fn find_patterns(&self, set: &PatternSet, text: &[u8], found: &mut dyn FnMut(u32)) {
        if let [root] = set.anchored.of(self.nodes) {
            self.walk(root, text, |candidates| self.try_patterns(candidates, text, found));
        }
        if let [root] = set.floating.of(self.nodes) {
            self.find_floating(root, text, found);
        }
    }

    #[inline(never)]
    fn find_floating(&self, root: &Node, text: &[u8], found: &mut dyn FnMut(u32)) {
        let mut candidates = TinyVec::<[Span; 8]>::new();
        // Most bytes of a text start no piece, and a table says so faster than a search of the root's children.
        let mut starts_piece = [false; 256];
        root.children.of(self.nodes).iter().for_each(|child| starts_piece[usize::from(child.first_byte)] = true);
        for start in (0..text.len()).filter(|&start| starts_piece[usize::from(text[start])]) {
            self.walk(root, &text[start..], |patterns| candidates.push(patterns));
        }
        candidates.sort_unstable_by_key(|patterns| patterns.start.get());
        for same in candidates.chunk_by(|one, next| one.start == next.start) {
            self.try_patterns(same[0], text, found);
        }
    }

    /// Visits the patterns of each node on the way that the text takes through a trie.
    #[inline]
    fn walk<'n>(&'n self, mut node: &'n Node, mut rest: &[u8], mut visit: impl FnMut(Span)) -> Option<()> {
        loop {
            if !node.patterns.is_empty() {
                visit(node.patterns);
            }
            let (children, byte) = (node.children.of(self.nodes), rest.first()?);
            node = children.get(children.binary_search_by_key(byte, |child| child.first_byte).ok()?)?;
            rest = rest.strip_prefix(node.label.of(self.pattern_bytes)).filter(|after| after.len() < rest.len())?;
        }
    }

    fn try_patterns(&self, candidates: Span, text: &[u8], found: &mut dyn FnMut(u32)) {
        for pattern in candidates.of(self.patterns) {
            if matches(pattern.bytes.of(self.pattern_bytes), text) {
                found(pattern.value.get());
            }
        }
    }
}

/// Whether a stored pattern matches the whole text.
pub(crate) fn matches(pattern: &[u8], text: &[u8]) -> bool {
    let mut pieces = pattern.split(|&byte| byte == WILDCARD);
    let Some(rest) = pieces.next().and_then(|first| text.strip_prefix(first)) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    // The earliest place for each piece leaves the most room for the others, so no choice is ever undone.
    rest.strip_suffix(last).and_then(|rest| pieces.try_fold(rest, after_first)).is_some()
}

#[inline(never)]
fn after_first<'t>(text: &'t [u8], piece: &[u8]) -> Option<&'t [u8]> {
    text.get(memchr::memmem::find(text, piece)? + piece.len()..)
}
