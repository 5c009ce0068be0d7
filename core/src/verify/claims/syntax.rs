//! The words and tokens of a `User-Agent`, by the rulings on Section 6.

use core::ops::Range;

/// The most bytes of a name (Section 4.3.1).
pub const MAX_NAME_LENGTH: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Token,
    Separator,
    Other,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Other; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b'\t'..=b'\r' | b' ' | b'(' | b')' | b';' | b',' | b'"' | b'<' | b'>' | b'[' | b']' => Class::Separator,
            b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => Class::Token,
            b'!' | b'#'..=b'\'' | b'*' | b'+' | b'-' | b'.' | b'^'..=b'`' | b'|' | b'~' => Class::Token,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

/// Whether RFC 9110 (Section 5.6.2) allows the byte in a token.
pub(crate) fn is_token_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::Token
}

/// Whether the byte stands between words.
pub(crate) fn is_separator(byte: u8) -> bool {
    CLASSES[usize::from(byte)] == Class::Separator
}

/// Whether the text is an identifier (Section 4.3.1).
pub fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&text.len()) && text.bytes().all(is_token_byte)
}

/// Tokens in the headers of the common browsers and of the systems that they run on.
const BROWSER_TOKENS: &str = "Mozilla 5.0 compatible AppleWebKit 537.36 605.1.15 KHTML like Gecko Chrome Chromium CriOS \
    Safari Version Mobile Firefox FxiOS rv Edg Edge EdgA EdgiOS OPR Opera SamsungBrowser YaBrowser UCBrowser Vivaldi Brave \
    GSA MSIE Trident Windows NT 10.0 Win64 WOW64 x64 Macintosh Intel Mac OS X X11 Linux x86_64 Ubuntu CrOS Android K wv \
    Build iPhone iPad CPU";

pub(crate) fn is_sent_by_browsers(token: &[u8]) -> bool {
    BROWSER_TOKENS.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(token))
}

/// Grows a span to both sides for as long as the bytes belong.
fn widen(header: &[u8], mut span: Range<usize>, belongs: impl Fn(u8) -> bool) -> Range<usize> {
    while header.get(span.start.wrapping_sub(1)).is_some_and(|&byte| belongs(byte)) {
        span.start -= 1;
    }
    while header.get(span.end).is_some_and(|&byte| belongs(byte)) {
        span.end += 1;
    }
    span
}

/// The longest run of token characters around an offset.
pub(super) fn run_around(header: &[u8], at: usize) -> Range<usize> {
    widen(header, at..at, is_token_byte)
}

/// Where a URL starts, if `http` or `https` ends at `colon` and `://` follows.
#[inline]
pub(super) fn url_start(header: &[u8], colon: usize) -> Option<usize> {
    (header.get(colon) == Some(&b':')).then(|| scheme_start(header, colon))?
}

#[inline(never)]
fn scheme_start(header: &[u8], colon: usize) -> Option<usize> {
    let (before, after) = header.split_at_checked(colon)?;
    if !after.starts_with(b"://") {
        return None;
    }
    let scheme = strip_suffix(before, b"http").or_else(|| strip_suffix(before, b"https"));
    scheme.map(<[u8]>::len)
}

/// A word, and how much of it can hold tokens.
#[derive(Default)]
pub(super) struct Word {
    end: usize,
    /// Where its first URL or e-mail address starts.
    dropped_from: usize,
}

impl Word {
    /// Whether a token stands before any URL or e-mail address in its word. Tokens come from left to right, and no
    /// word is read twice.
    pub(super) fn keeps(&mut self, header: &[u8], token: Range<usize>) -> bool {
        let starts_word = header.get(token.start.wrapping_sub(1)).is_none_or(|&byte| is_separator(byte));
        starts_word && header.get(token.end) != Some(&b'@') || token.end <= self.read(header, token)
    }

    /// Where the dropped part of the token's word starts.
    #[inline(never)]
    fn read(&mut self, header: &[u8], token: Range<usize>) -> usize {
        if token.start >= self.end {
            let span = widen(header, token, |byte| !is_separator(byte));
            let dropped_from = span.clone().find_map(|at| match header.get(at) {
                Some(b':') => url_start(header, at),
                Some(b'@') => email_start(header, at),
                _ => None,
            });
            *self = Self { end: span.end, dropped_from: dropped_from.unwrap_or(span.end) };
        }
        self.dropped_from
    }
}

/// Where an e-mail address starts, if the `@` joins two runs of token characters and the second holds a letter.
fn email_start(header: &[u8], at_sign: usize) -> Option<usize> {
    let (user, domain) = (run_around(header, at_sign), header.get(run_around(header, at_sign + 1))?);
    (!user.is_empty() && domain.iter().any(u8::is_ascii_alphabetic)).then_some(user.start)
}

/// Whether the text before a claim makes it a mention: `like` or `compatible with`, then spaces.
#[inline]
pub(super) fn introduces_mention(before: &[u8]) -> bool {
    matches!(before, [.., b'e' | b'E' | b'h' | b'H' | b' ', b' ']) && ends_in_comparison(before)
}

#[inline(never)]
fn ends_in_comparison(before: &[u8]) -> bool {
    strip_spaced_word(before, b"like")
        .or_else(|| strip_spaced_word(strip_spaced_word(before, b"with")?, b"compatible"))
        .is_some()
}

/// Takes one or more spaces, and a whole word before them, off the end.
fn strip_spaced_word<'a>(text: &'a [u8], word: &[u8]) -> Option<&'a [u8]> {
    let mut text = text.strip_suffix(b" ")?;
    while let [rest @ .., b' '] = text {
        text = rest;
    }
    strip_suffix(text, word).filter(|rest| rest.last().is_none_or(|&byte| is_separator(byte)))
}

fn strip_suffix<'a>(text: &'a [u8], suffix: &[u8]) -> Option<&'a [u8]> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(rest)
}

/// The token without the punctuation at its ends.
pub(super) fn trim_punctuation(header: &[u8], mut token: Range<usize>) -> Range<usize> {
    let is_punctuation = |at: usize| header.get(at).is_some_and(|byte| !byte.is_ascii_alphanumeric());
    while !token.is_empty() && is_punctuation(token.start) {
        token.start += 1;
    }
    while !token.is_empty() && is_punctuation(token.end - 1) {
        token.end -= 1;
    }
    token
}
