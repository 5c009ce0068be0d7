//! Whether a `User-Agent` calls itself a bot, crawler, spider or scraper.
//!
//! Browsers name the phone that they run on, and phones have models such as `CUBOT`, `POWER BOT` and `Spider 8`. So in
//! a header that may be a browser's, such a word counts only where browsers never put a model.

use core::ops::Range;

use wide::u8x16;

use super::chunks::BLOCK;
use super::syntax::{self, is_separator};

/// One of these is in nearly every header of a browser, or of an app on a phone.
const MARKS_OF_DEVICES: [&[u8]; 10] =
    [b"mozilla/", b"opera", b"android", b"iphone", b"ipad", b"mobile", b"midp", b"linux/", b"ucweb", b"browser"];

/// The token that says so, if there is one.
#[inline]
pub(super) fn crawler_token(header: &[u8]) -> Option<Range<usize>> {
    may_have_word(header).then(|| find_token(header))?
}

/// Whether the header has `bot`, `cra` or `spi` in any letter case. Hardly any browser's has.
#[inline]
fn may_have_word(header: &[u8]) -> bool {
    let Some(last) = header.len().checked_sub(BLOCK + 2) else { return true };
    let block = |at: usize| {
        let bytes = header.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or_default();
        u8x16::from_array(bytes) | u8x16::splat(0x20)
    };
    let found = (0..last).step_by(BLOCK).chain([last]).fold(u8x16::splat(0), |found, at| {
        let blocks = [block(at), block(at + 1), block(at + 2)];
        let letter = |index: usize, letters: &[u8; 3]| blocks[index].simd_eq(u8x16::splat(letters[index]));
        let has = |letters| letter(0, letters) & letter(1, letters) & letter(2, letters);
        found | has(b"bot") | has(b"cra") | has(b"spi")
    });
    found.to_bitmask() != 0
}

#[inline(never)]
fn find_token(header: &[u8]) -> Option<Range<usize>> {
    let lower = header.to_ascii_lowercase();
    let has = |text: &[u8], part: &[u8]| memchr::memmem::find(text, part).is_some();
    let may_be_browser = MARKS_OF_DEVICES.iter().any(|mark| has(&lower, mark));
    let (mut start, mut depth) = (0, 0_usize);
    for word in lower.split_inclusive(|&byte| is_separator(byte)) {
        let before = &lower[..start];
        if let Some(at) = (0..word.len()).find(|&at| starts_crawler_word(&word[at..])) {
            let token = syntax::run_around(&lower, start + at);
            let is_contact = has(word, b"://") || word.contains(&b'@');
            let is_product = depth == 0 && matches!(lower[token.end..], [b'/', b'0'..=b'9', ..]);
            let is_declared = before.trim_ascii_end().ends_with(b"compatible;");
            if !syntax::introduces_mention(before) && (!may_be_browser || is_contact || is_product || is_declared) {
                return Some(token);
            }
        }
        match word.last() {
            Some(b'(' | b'[') => depth += 1,
            Some(b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        start += word.len();
    }
    None
}

/// `bot` must end a word, since it is also in `Abbott` and `bottom`.
fn starts_crawler_word(text: &[u8]) -> bool {
    match text.strip_prefix(b"bots").or_else(|| text.strip_prefix(b"bot")) {
        Some(rest) => !rest.first().is_some_and(u8::is_ascii_alphabetic),
        None => [&b"crawl"[..], b"spider", b"scrape", b"scraping"].iter().any(|word| text.starts_with(word)),
    }
}
