//! Host names, and the patterns that say which of them are an operator's crawlers.

use alloc::string::String;
use core::{fmt, str::FromStr};

/// The longest name and label, without the final dot (RFC 1035, Section 2.3.4).
pub(super) const MAX_NAME: usize = 253;
const MAX_LABEL: usize = 63;

/// A set of host names: `crawler.example.org`, `crawl-*.example.org` or `.example.org`.
///
/// A `*` stands for any part of one label. A leading dot stands for one or more whole labels.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostPattern(String);

impl HostPattern {
    /// A bundle holds each pattern as it was parsed.
    pub(crate) fn from_bundle(text: &str) -> Self {
        Self(text.into())
    }

    /// The pattern in lower case, without a final dot.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the host is one of the set. Letter case and a final dot make no difference.
    pub fn matches(&self, host: &str) -> bool {
        let host = without_final_dot(host.as_bytes());
        let mut host_labels = labels(host).rev();
        let fits = labels(self.0.as_bytes())
            .rev()
            .all(|wanted| host_labels.next().is_some_and(|label| wanted.is_empty() || label_matches(wanted, label)));
        fits && (self.0.starts_with('.') || host_labels.next().is_none()) && is_host_name(host)
    }
}

impl FromStr for HostPattern {
    type Err = HostPatternError;

    fn from_str(text: &str) -> Result<Self, HostPatternError> {
        let whole = without_final_dot(text.as_bytes());
        let name = whole.strip_prefix(b".").unwrap_or(whole);
        if !name.is_ascii() {
            Err(HostPatternError::NotAscii)
        } else if !name.iter().all(|&byte| is_label_byte(byte) || matches!(byte, b'.' | b'*')) {
            Err(HostPatternError::Character)
        } else if labels(name).any(<[u8]>::is_empty) {
            Err(HostPatternError::EmptyLabel)
        } else if name.len() > MAX_NAME || labels(name).any(|label| label.len() > MAX_LABEL) {
            Err(HostPatternError::TooLong)
        } else if labels(name).next_back().is_some_and(|last| last.iter().all(u8::is_ascii_digit)) {
            Err(HostPatternError::Address)
        } else {
            Ok(Self(folded(whole)))
        }
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Why text is not a [`HostPattern`]. Its `Display` form says how to fix the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HostPatternError {
    /// It has a letter outside ASCII.
    NotAscii,
    /// It has a character that no host name has, as a URL or a regular expression does.
    Character,
    /// It is empty, or has two dots in a row.
    EmptyLabel,
    /// It is longer than DNS allows.
    TooLong,
    /// It ends in a number.
    Address,
}

impl fmt::Display for HostPatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAscii => "write an international name in its `xn--` form",
            Self::Character => {
                "write a host name such as `crawl-*.example.org` or `.example.org`, not a URL or a regular expression"
            }
            Self::EmptyLabel => "write a label after each dot, as in `.bots.example.org`",
            Self::TooLong => "shorten it: a host name has at most 253 characters, and 63 between two dots",
            Self::Address => "write a host name; addresses belong in the `prefixes` of a `[[lists]]` table",
        })
    }
}

impl core::error::Error for HostPatternError {}

/// Resolvers write a dot within a label, and any other odd byte, with a backslash. So no such name passes.
pub(super) fn is_host_name(name: &[u8]) -> bool {
    let is_label = |label: &[u8]| (1..=MAX_LABEL).contains(&label.len()) && label.iter().copied().all(is_label_byte);
    name.len() <= MAX_NAME && labels(name).all(is_label)
}

pub(super) fn without_final_dot(name: &[u8]) -> &[u8] {
    name.strip_suffix(b".").unwrap_or(name)
}

/// The name in lower case, cut to the longest that DNS allows, with `?` for what could not be shown.
pub(super) fn folded(name: &[u8]) -> String {
    let shown = |byte: &u8| if byte.is_ascii_graphic() { char::from(byte.to_ascii_lowercase()) } else { '?' };
    // One more than a name can have, so that a name that was too long stays so, and a pattern keeps its leading dot.
    name.iter().take(MAX_NAME + 1).map(shown).collect()
}

fn is_label_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn labels(name: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    name.split(|&byte| byte == b'.')
}

/// Only the latest `*` is ever tried again, so the work is at most the product of the two lengths.
fn label_matches(mut wanted: &[u8], mut label: &[u8]) -> bool {
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        (wanted, label) = match (wanted, label, retry) {
            ([], [], _) => return true,
            ([b'*', after @ ..], _, _) => {
                retry = Some((after, label));
                (after, label)
            }
            ([one, wanted @ ..], [other, label @ ..], _) if *one == other.to_ascii_lowercase() => (wanted, label),
            (_, _, Some((after, [_, label @ ..]))) => {
                retry = Some((after, label));
                (after, label)
            }
            _ => return false,
        };
    }
}
