//! The parts of a request that a signature can cover.

use alloc::{string::String, vec::Vec};

use super::fields::{self, Dictionary};
use super::report::Fault;
use super::work::{Work, spend};

/// The most that a field may hold to be parsed, in bytes. Most servers allow no longer line.
const MAX_FIELD_SIZE: usize = 8192;

/// A request as the front end received it. Nothing in it may be decoded or normalised.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    /// Such as `GET`.
    pub method: &'a [u8],
    /// `https` or `http`, without a colon.
    pub scheme: &'a [u8],
    /// `Host` or `:authority`.
    pub authority: &'a [u8],
    /// The path and the query, as sent.
    pub target: &'a [u8],
    /// Each line's name, in any case, and value. The lines of one field are in the order in which they came.
    pub headers: &'a [(&'a [u8], &'a [u8])],
}

impl<'a> Message<'a> {
    /// Takes the scheme, the authority and the target from a URL. If the text is not a URL, all of it is the target.
    pub fn from_url(method: &'a [u8], url: &'a [u8], headers: &'a [(&'a [u8], &'a [u8])]) -> Self {
        let (scheme, authority, target) = split_url(split_before(url, b"#").0);
        Self { method, scheme, authority, target, headers }
    }

    /// The path, which is `/` if empty, and the query with its `?`. `None` if the target is neither.
    pub(super) fn path_and_query(&self) -> Option<(&'a [u8], &'a [u8])> {
        // A request line may hold a whole URL (RFC 9112, Section 3.2.2).
        match split_before(split_url(self.target).2, b"?") {
            ([], query) => Some((b"/", query)),
            (path @ [b'/', ..], query) => Some((path, query)),
            _ => None,
        }
    }

    /// The lines of the field with that name, trimmed.
    pub(super) fn lines(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        spend(Work::Step, self.headers.len());
        let named = self.headers.iter().filter(|(sent, _)| sent.eq_ignore_ascii_case(name.as_bytes()));
        named.map(|(_, value)| value.trim_ascii())
    }

    /// A field's value (RFC 9421, Section 2.1).
    pub(super) fn field(&self, name: &str) -> Result<String, Fault> {
        let mut lines = self.lines(name);
        let mut value = Vec::from(lines.next().ok_or_else(|| Fault::MissingField(name.into()))?);
        for line in lines {
            value.extend_from_slice(b", ");
            value.extend_from_slice(line);
        }
        printable(&value, name).map(String::from)
    }

    /// Like [`Self::field`], but fails if the value is too long to parse.
    pub(super) fn bounded_field(&self, name: &str) -> Result<String, Fault> {
        let value = self.field(name)?;
        if value.len() > MAX_FIELD_SIZE { Err(Fault::FieldTooLong(name.into())) } else { Ok(value) }
    }

    pub(super) fn dictionary(&self, name: &str) -> Result<Dictionary, Fault> {
        fields::dictionary(&self.bounded_field(name)?).ok_or_else(|| Fault::NotDictionary(name.into()))
    }
}

/// The value of the named component as text. A line break in it could pass for another line of the base.
pub(super) fn printable<'v>(value: &'v [u8], name: &str) -> Result<&'v str, Fault> {
    spend(Work::Step, value.len());
    let is_printable = value.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t'));
    str::from_utf8(value).ok().filter(|_| is_printable).ok_or_else(|| Fault::NotAscii(name.into()))
}

/// The scheme, the authority and the rest.
pub(super) fn split_url(url: &[u8]) -> (&[u8], &[u8], &[u8]) {
    match split_before(url, b":/?") {
        (scheme, [b':', b'/', b'/', rest @ ..]) => {
            let (authority, target) = split_before(rest, b"/?#");
            (scheme, authority, target)
        }
        _ => (b"", b"", url),
    }
}

/// The text up to the first of the marks, and the rest.
pub(super) fn split_before<'t>(text: &'t [u8], marks: &[u8]) -> (&'t [u8], &'t [u8]) {
    let at = text.iter().position(|byte| marks.iter().any(|mark| mark == byte));
    at.and_then(|at| text.split_at_checked(at)).unwrap_or((text, b""))
}
