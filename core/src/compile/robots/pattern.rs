//! The value of an `Allow` or `Disallow` line.

use alloc::{borrow::Cow, vec::Vec};

use percent_encoding::percent_decode;

use crate::verify::patterns::{WILDCARD, matches};
use crate::verify::robots::{as_sent, decoded};

/// A pattern that must match the whole of a path and query. A prefix ends in a [`WILDCARD`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern(Vec<u8>);

impl Pattern {
    /// As the strictest crawlers read it: an escape matches only the same escape.
    pub(super) fn as_written(value: &[u8]) -> Self {
        Self::new(value, as_sent)
    }

    /// As the loosest crawlers read it, for a target that is decoded too.
    pub(super) fn decoded(value: &[u8]) -> Self {
        Self::new(value, decoded)
    }

    fn new(value: &[u8], spell: fn(&[u8]) -> Cow<'_, [u8]>) -> Self {
        let (body, is_anchored) = value.strip_suffix(b"$").map_or((value, false), |body| (body, true));
        let pieces: Vec<_> = body.split(|&byte| byte == b'*').map(spell).collect();
        let mut bytes = pieces.join(&WILDCARD);
        bytes.extend((!is_anchored).then_some(WILDCARD));
        bytes.dedup_by(|next, last| (*last, *next) == (WILDCARD, WILDCARD));
        Self(bytes)
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    /// What every target that it matches starts with.
    pub(super) fn stem(&self) -> &[u8] {
        self.pieces().next().unwrap_or_default()
    }

    /// Whether it matches every target that starts with its stem.
    pub(super) fn is_prefix(&self) -> bool {
        self.stem().len() + 1 == self.0.len()
    }

    pub(super) fn is_exact(&self) -> bool {
        self.stem().len() == self.0.len()
    }

    /// Whether it matches every target that the other does. A `*` of the other can only be matched by a `*`.
    pub(super) fn covers(&self, other: &Self) -> bool {
        matches(&self.0, &other.0)
    }

    /// Whether some target matches both.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        if self.is_exact() || other.is_exact() {
            return self.covers(other) || other.covers(self);
        }
        // Each has a `*` that can take all of the other's middle, so only their ends must agree.
        let [own_end, other_end] = [self, other].map(|pattern| pattern.pieces().next_back().unwrap_or_default());
        (self.stem().starts_with(other.stem()) || other.stem().starts_with(self.stem()))
            && (own_end.ends_with(other_end) || other_end.ends_with(own_end))
    }

    fn pieces(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == WILDCARD)
    }
}

/// A value's length as it is sent. Of two lines that match, the longer decides.
pub(super) fn written_length(value: &[u8]) -> usize {
    as_sent(value).len()
}

/// Its length by RFC 9309 (Section 2.2.2), where a needless escape such as `%7E` is one character.
pub(super) fn standard_length(value: &[u8]) -> usize {
    let sent = as_sent(value);
    let is_needless = |escape: &&[u8]| escape[0] == b'%' && percent_decode(escape).all(is_unreserved);
    sent.len() - 2 * sent.windows(3).filter(is_needless).count()
}

/// RFC 3986, Section 2.3.
pub(super) fn is_unreserved(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)
}

/// Google and several libraries take `Allow: /a/index.html` to allow `/a/$` too. This is that second value.
pub(super) fn folder_of_index_page(value: &[u8]) -> Option<Vec<u8>> {
    let (folder, page) = value.split_at(value.iter().rposition(|&byte| byte == b'/')? + 1);
    page.starts_with(b"index.htm").then(|| [folder, b"$"].concat())
}
