//! Builds the tries of a set of wildcard patterns. [`verify::patterns`](crate::verify::patterns) searches them.

use alloc::collections::BTreeMap;
use alloc::{vec, vec::Vec};

use crate::verify::bundle::records::{Node, OwnedTables, Pattern, PatternSet, Span};
use crate::verify::patterns::WILDCARD;

/// A floating piece is indexed by its first bytes only, because the floating trie is searched from every offset of a
/// text.
const MAX_FLOATING_KEY: usize = 32;

/// The depth of a trie, and so of the recursion that builds it.
const MAX_ANCHORED_KEY: usize = 512;

/// With this few patterns, trying each is as fast as searching more nodes.
const PATTERNS_IN_A_LEAF: usize = 3;

/// A pattern, and the literal piece of it that serves as its key in the trie.
struct Filed<'p> {
    key: &'p [u8],
    /// Where the key stands in `pattern_bytes`.
    key_start: usize,
    pattern: Pattern,
}

/// A literal piece of a pattern, and whether it may stand anywhere in the text.
type Piece<'p> = (&'p [u8], bool);

impl OwnedTables {
    /// Each pattern matches a whole text, and has [`WILDCARD`] for any run of bytes.
    pub(super) fn add_patterns(&mut self, patterns: &[(Vec<u8>, u32)]) -> PatternSet {
        let mut uses: BTreeMap<Piece<'_>, usize> = BTreeMap::new();
        for (_, piece) in patterns.iter().flat_map(|(pattern, _)| pieces(pattern)) {
            *uses.entry(piece).or_default() += 1;
        }
        let (mut anchored, mut floating) = (Vec::new(), Vec::new());
        for (pattern, value) in patterns {
            let bytes = Span::append(&mut self.pattern_bytes, pattern.iter().copied());
            // The rarest piece matches the fewest other patterns. Among equally rare pieces, the longest matches the
            // fewest texts.
            let rarest = pieces(pattern).min_by_key(|&(_, piece)| (uses.get(&piece), usize::MAX - piece.0.len()));
            let (offset, (key, floats)) = rarest.unwrap_or_default();
            let (key_start, pattern) = (bytes.range().start + offset, Pattern { bytes, value: (*value).into() });
            if floats { &mut floating } else { &mut anchored }.push(Filed { key, key_start, pattern });
        }
        let start = self.patterns.len();
        let (anchored, floating) = (self.add_trie(anchored, false), self.add_trie(floating, true));
        PatternSet { patterns: Span::new(start, self.patterns.len()), anchored, floating }
    }

    fn add_trie(&mut self, mut filed: Vec<Filed<'_>>, floats: bool) -> Span {
        filed.sort_unstable_by_key(|item| (item.key, item.key_start, item.pattern.value.get()));
        let root = Span::append(&mut self.nodes, (!filed.is_empty()).then(Node::default));
        if !filed.is_empty() {
            self.fill_node(root.range().start, &filed, 0, floats);
        }
        root
    }

    /// The keys are sorted, and share their first `depth` bytes.
    fn fill_node(&mut self, node: usize, filed: &[Filed<'_>], depth: usize, must_branch: bool) {
        let is_leaf = filed.len() <= PATTERNS_IN_A_LEAF && !must_branch;
        let (own, below) = filed.split_at(filed.partition_point(|item| is_leaf || item.key.len() == depth));
        let branches: Vec<_> = below.chunk_by(|one, next| one.key[depth] == next.key[depth]).collect();
        let children = Span::append(&mut self.nodes, vec![Node::default(); branches.len()]);
        self.nodes[node].patterns = Span::append(&mut self.patterns, own.iter().map(|item| item.pattern));
        self.nodes[node].children = children;
        for (child, branch) in children.range().zip(branches) {
            let (first, last) = (&branch[0], &branch[branch.len() - 1]);
            let shared = first.key.iter().zip(last.key).take_while(|(one, other)| one == other).count();
            self.nodes[child].label = Span::new(first.key_start + depth, first.key_start + shared);
            self.nodes[child].first_byte = first.key[depth];
            self.fill_node(child, branch, shared, false);
        }
    }
}

/// The pieces under which a pattern can be filed, each with its offset.
fn pieces(pattern: &[u8]) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut next = 0;
    pattern.split(|&byte| byte == WILDCARD).filter_map(move |piece| {
        let (offset, floats) = (next, next > 0);
        next += piece.len() + 1;
        let key = &piece[..piece.len().min(if floats { MAX_FLOATING_KEY } else { MAX_ANCHORED_KEY })];
        (!floats || !key.is_empty()).then_some((offset, (key, floats)))
    })
}
