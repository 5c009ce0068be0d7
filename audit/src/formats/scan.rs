//! The words, quoted fields and escapes that the text formats share.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};
use wide::u8x16;

pub fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Logs write a hyphen for a value that is not there.
pub fn or_empty(value: &[u8]) -> &[u8] {
    if value == b"-" { b"" } else { value }
}

/// A count of bytes. Apache writes a hyphen for none.
#[inline(always)]
pub fn number(text: &[u8]) -> Option<u64> {
    let add_digit = |number: u64, byte: &u8| byte.is_ascii_digit().then(|| number * 10 + u64::from(byte - b'0'));
    match text {
        b"-" => Some(0),
        // No response has a petabyte, and sums of such numbers would overflow.
        _ if (1..=15).contains(&text.len()) => text.iter().try_fold(0, add_digit),
        _ => None,
    }
}

/// An HTTP status. Servers write `0`, `000` or `-` where they sent none.
#[inline]
pub fn status(text: &[u8]) -> Option<u16> {
    let [hundreds @ b'1'..=b'9', tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = *text else { return None };
    Some(u16::from(hundreds - b'0') * 100 + u16::from(tens - b'0') * 10 + u16::from(ones - b'0'))
}

/// A target with its query, for a log that has the two apart.
pub fn with_query<'a>(target: Cow<'a, [u8]>, query: &[u8]) -> Cow<'a, [u8]> {
    let query = query.strip_prefix(b"?").unwrap_or(query);
    if query.is_empty() || target.contains(&b'?') { target } else { [&target, &b"?"[..], query].concat().into() }
}

/// The byte that some hexadecimal digits spell.
pub fn hexadecimal(digits: &[u8]) -> Option<u8> {
    digits.iter().try_fold(0_u8, |byte, &digit| Some(byte.checked_mul(16)? + char::from(digit).to_digit(16)? as u8))
}

/// The positions of the first `COUNT` quotes. `None` if there are fewer, or a backslash is among or near them.
///
/// The quotes are so close together that one pass costs less than a search for each.
#[inline]
pub fn first_quotes<const COUNT: usize>(text: &[u8]) -> Option<[usize; COUNT]> {
    const WINDOW: usize = 64;
    let (mut positions, mut found) = ([0; COUNT], 0);
    let last = text.len().checked_sub(WINDOW)?;
    for start in (0..text.len()).step_by(WINDOW) {
        // The last window overlaps the one before it.
        let window: &[u8; WINDOW] = text[start.min(last)..].first_chunk()?;
        let (mut quotes, mut backslashes) = (0, u8x16::ZERO);
        for (index, &bytes) in window.as_chunks().0.iter().enumerate() {
            let bytes = u8x16::from_array(bytes);
            quotes |= u64::from(bytes.simd_eq(u8x16::splat(b'"')).to_bitmask()) << (16 * index);
            backslashes |= bytes.simd_eq(u8x16::splat(b'\\'));
        }
        if backslashes.any() {
            return None;
        }
        quotes >>= start.saturating_sub(last);
        while quotes != 0 {
            positions[found] = start + quotes.trailing_zeros() as usize;
            (found, quotes) = (found + 1, quotes & (quotes - 1));
            if found == COUNT {
                return Some(positions);
            }
        }
    }
    None
}

/// How many of some bytes, from the start, are digits and dots.
#[inline]
pub fn dotted_length(&bytes: &[u8; 16]) -> usize {
    let bytes = u8x16::from_array(bytes);
    let digits = bytes - u8x16::splat(b'0');
    (digits.min(u8x16::splat(9)).simd_eq(digits) | bytes.simd_eq(u8x16::splat(b'.'))).to_bitmask().trailing_ones()
        as usize
}

/// The target in a request line such as `GET / HTTP/1.1`.
#[inline]
pub fn target(request: &[u8]) -> &[u8] {
    let after_method = || Some(&request[memchr(b' ', request)? + 1..]);
    let Some(rest) = request.strip_prefix(b"GET ").or_else(after_method) else { return b"" };
    memchr(b' ', rest).map_or(rest, |end| &rest[..end])
}

/// `X-Forwarded-For` without the address that Envoy appended to it.
pub fn without_last_entry(list: &[u8]) -> &[u8] {
    &list[..memchr::memrchr(b',', list).unwrap_or(0)]
}

/// Splits a field in double quotes off the start. The field keeps its backslash escapes.
pub fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = text.trim_ascii_start().strip_prefix(b"\"")?;
    let end = closing_quote(text)?;
    Some((&text[..end], &text[end + 1..]))
}

/// The position of the first quote that is not escaped.
pub fn closing_quote(text: &[u8]) -> Option<usize> {
    let is_escaped = |quote: usize| text[..quote].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    memchr_iter(b'"', text).find(|&quote| !is_escaped(quote))
}

/// Undoes the escapes of Apache (`\"`, `\\`, `\t`, `\xa1`), and of nginx and AWS (`\x22`, `\u001b`).
pub fn unescape(mut field: &[u8]) -> Cow<'_, [u8]> {
    if memchr(b'\\', field).is_none() {
        return Cow::Borrowed(field);
    }
    let mut plain = Vec::with_capacity(field.len());
    while let [first, rest @ ..] = field {
        let (byte, rest) = if *first == b'\\' { escaped(rest) } else { None }.unwrap_or((*first, rest));
        plain.push(byte);
        field = rest;
    }
    Cow::Owned(plain)
}

/// The byte that the text after a backslash stands for, and what follows.
fn escaped(text: &[u8]) -> Option<(u8, &[u8])> {
    Some(match text {
        [b'x', high, low, rest @ ..] | [b'u', b'0', b'0', high, low, rest @ ..] => (hexadecimal(&[*high, *low])?, rest),
        [byte @ (b'"' | b'\\'), rest @ ..] => (*byte, rest),
        [b'b', rest @ ..] => (0x08, rest),
        [b't', rest @ ..] => (b'\t', rest),
        [b'n', rest @ ..] => (b'\n', rest),
        [b'v', rest @ ..] => (0x0b, rest),
        [b'f', rest @ ..] => (0x0c, rest),
        [b'r', rest @ ..] => (b'\r', rest),
        _ => return None,
    })
}

/// Undoes CloudFront's percent-encoding. Its older logs encode a space twice, as `%2520`, and so hold no `%20`.
pub fn percent_decode(field: &[u8]) -> Cow<'_, [u8]> {
    let holds = |escape: &[u8]| memchr::memmem::find(field, escape).is_some();
    let once: Cow<'_, [u8]> = percent_encoding::percent_decode(field).into();
    if !holds(b"%20") && holds(b"%2520") { percent_encoding::percent_decode(&once).collect() } else { once }
}
