//! The value of an `Allow` or `Disallow` line.

use alloc::{borrow::Cow, vec::Vec};

use percent_encoding::percent_decode;

use super::lookup::as_sent;

/// A pattern that must match the whole of a path and query. A prefix ends in `*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern(Vec<u8>);

impl Pattern {
    /// As the strictest crawlers read it: an escape matches only the same escape.
    pub(super) fn as_written(value: &[u8]) -> Self {
        Self::new(value, as_sent)
    }

    /// As the loosest crawlers read it, for a target that is decoded too.
    pub(super) fn decoded(value: &[u8]) -> Self {
        Self::new(value, super::lookup::decoded)
    }

    fn new(value: &[u8], spell: fn(&[u8]) -> Cow<'_, [u8]>) -> Self {
        let (body, is_anchored) = value.strip_suffix(b"$").map_or((value, false), |body| (body, true));
        let pieces: Vec<_> = body.split(|&byte| byte == b'*').map(spell).collect();
        let mut bytes = pieces.join(&b'*');
        bytes.extend((!is_anchored).then_some(b'*'));
        bytes.dedup_by(|next, last| (*last, *next) == (b'*', b'*'));
        Self(bytes)
    }

    pub(super) fn matches(&self, target: &[u8]) -> bool {
        let mut pieces = self.pieces();
        let Some(rest) = target.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
        let Some(end) = pieces.next_back() else { return rest.is_empty() };
        let after = |rest: &'_ [u8], piece: &[u8]| {
            rest.windows(piece.len()).position(|window| window == piece).map(|at| at + piece.len())
        };
        let middle = rest.strip_suffix(end);
        middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| rest.get(after(rest, piece)?..))).is_some()
    }

    fn pieces(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'*')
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
