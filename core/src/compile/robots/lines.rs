//! The lines of a robots.txt, with what each means to a strict reader and to a lenient one.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::compile::toml_reader::suggest::close_match;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// No key of a line that matters is longer, however it is misspelt.
const MAX_KEY_LENGTH: usize = 20;

/// A line that is neither blank nor only a comment.
#[derive(Clone, Debug)]
pub(super) struct Line<'t> {
    /// From 1.
    pub(super) number: u32,
    /// Where `text` stands in the file.
    pub(super) span: Range<usize>,
    /// Without its comment and the white space around it.
    pub(super) text: &'t [u8],
    pub(super) key: Key,
    pub(super) value: &'t [u8],
    /// Whether `key` and `value` are a guess, which only lenient crawlers make.
    pub(super) is_misspelt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    UserAgent,
    Allow,
    Disallow,
    CrawlDelay,
    /// `Sitemap` or `Host`, which belong to no group.
    SiteWide,
    /// An extension, such as `Content-Signal`.
    Other,
    /// Not of the form `key: value`.
    Unreadable,
}

const KEYS: [(&str, Key); 6] = [
    ("User-agent", Key::UserAgent),
    ("Allow", Key::Allow),
    ("Disallow", Key::Disallow),
    ("Crawl-delay", Key::CrawlDelay),
    ("Sitemap", Key::SiteWide),
    ("Host", Key::SiteWide),
];

impl Key {
    /// How it is spelt.
    pub(super) fn as_str(self) -> &'static str {
        KEYS.iter().find(|(_, key)| *key == self).map_or("", |(name, _)| name)
    }

    pub(super) fn is_rule(self) -> bool {
        matches!(self, Self::Allow | Self::Disallow)
    }
}

/// Where each line stands, with its line break. LF, CR and CRLF all end a line (RFC 9309, Section 2.2).
pub(super) fn spans(file: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // Crawlers skip even a part of a byte order mark.
    let mut start = file.iter().zip(BYTE_ORDER_MARK).take_while(|(byte, mark)| byte == mark).count();
    core::iter::from_fn(move || {
        let rest = file.get(start..).filter(|rest| !rest.is_empty())?;
        let length = match rest.iter().position(|byte| b"\r\n".contains(byte)) {
            Some(end) if rest[end..].starts_with(b"\r\n") => end + 2,
            Some(end) => end + 1,
            None => rest.len(),
        };
        start += length;
        Some(start - length..start)
    })
}

pub(super) fn read(file: &[u8]) -> Vec<Line<'_>> {
    let lines = (1..).zip(spans(file)).filter_map(|(number, span)| {
        let uncommented = file[span.clone()].split(|&byte| byte == b'#').next()?.trim_ascii_end();
        let text = uncommented.trim_ascii_start();
        let end = span.start + uncommented.len();
        (!text.is_empty()).then(|| Line::new(number, end - text.len()..end, text))
    });
    lines.collect()
}

impl<'t> Line<'t> {
    pub(super) fn new(number: u32, span: Range<usize>, text: &'t [u8]) -> Self {
        let line = |key, value, is_misspelt| Self { number, span: span.clone(), text, key, value, is_misspelt };
        let pair = split_at(text, text.iter().position(|&byte| byte == b':'));
        if let Some((name, value)) = pair
            && let Some(&(_, key)) = KEYS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()))
        {
            let trimmed = trim_invisible(value);
            return line(key, trimmed, trimmed != value);
        }
        // A colon after a slash is part of a path, so the colon after the key was forgotten.
        let pair = pair.filter(|(name, _)| !name.contains(&b'/'));
        let words = pair.or_else(|| split_at(text, text.iter().rposition(u8::is_ascii_whitespace)));
        match words.and_then(|(name, value)| Some((guess_key(name)?, value))) {
            Some((key, value)) => line(key, trim_invisible(value), true),
            None => line(if pair.is_some() { Key::Other } else { Key::Unreadable }, b"", false),
        }
    }

    /// The name in a `User-agent` line as lenient crawlers read it: `Googlebot/2.1` and `Googlebot*` are `Googlebot`.
    pub(super) fn first_word(&self) -> &'t [u8] {
        let is_in_name = |byte: &&u8| crate::verify::claims::syntax::is_token_byte(**byte) && **byte != b'*';
        match self.value {
            [b'*'] | [b'*', b' ' | b'\t', ..] => b"*",
            value => &value[..value.iter().take_while(is_in_name).count()],
        }
    }

    /// Whether it is an `Allow` or `Disallow` line whose value can match a path.
    pub(super) fn has_pattern(&self) -> bool {
        self.key.is_rule() && matches!(self.value.first(), Some(b'/' | b'*'))
    }
}

fn split_at(text: &[u8], separator: Option<usize>) -> Option<(&[u8], &[u8])> {
    separator.map(|at| (text[..at].trim_ascii(), text[at + 1..].trim_ascii()))
}

/// Text that was pasted from a page brings no-break spaces with it.
fn trim_invisible(value: &[u8]) -> &[u8] {
    str::from_utf8(value).map_or(value, |text| text.trim().as_bytes())
}

/// Google takes any key that starts like a known one, and several libraries take common slips.
fn guess_key(name: &[u8]) -> Option<Key> {
    if name.len() > MAX_KEY_LENGTH {
        return None;
    }
    let letters = name.iter().filter(|byte| byte.is_ascii_alphabetic());
    let word: String = letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect();
    let known = [("useragent", Key::UserAgent), ("allow", Key::Allow), ("disallow", Key::Disallow)];
    let known = known.into_iter().chain([("crawldelay", Key::CrawlDelay), ("sitemap", Key::SiteWide)]);
    let close = close_match(&word, known.clone().map(|(name, _)| name));
    known.into_iter().find(|&(name, _)| word.starts_with(name) || close == Some(name)).map(|(_, key)| key)
}
