//! A fast path that picks the same values from a line as `serde_json` would, for JSON as loggers write it. It finds the
//! end of a string 16 bytes at a time, and builds nothing for a key that is not wanted.
//!
//! It gives up on anything else, such as a wanted list of numbers or invalid JSON. Then `serde_json` reads the line.

use std::borrow::Cow;

use wide::u8x16;

use super::found::{Found, Node, Plain, Value};
use crate::formats::scan;

/// Deeper than any logger nests. It bounds the recursion.
const MAX_DEPTH: u8 = 16;

/// `None` if it gives up. `found` may then hold some values.
pub fn pick<'a>(root: &Node, line: &'a str, found: &mut Found<'a>) -> Option<()> {
    (Scanner { line, found }.object(Some(root), 0, 0)? == line.len()).then_some(())
}

/// Each method takes the position at which a value starts, and gives the position after it.
struct Scanner<'a, 'f> {
    line: &'a str,
    found: &'f mut Found<'a>,
}

impl<'a> Scanner<'a, '_> {
    /// `node` has the keys that are wanted.
    fn object(&mut self, node: Option<&Node>, start: usize, depth: u8) -> Option<usize> {
        let bytes = self.line.as_bytes();
        if *bytes.get(start)? != b'{' || depth == MAX_DEPTH {
            return None;
        }
        let mut at = start + 1;
        if *bytes.get(at)? == b'}' {
            return Some(at + 1);
        }
        loop {
            let (end, has_escapes) = string(bytes, at)?;
            if has_escapes || *bytes.get(end)? != b':' {
                return None;
            }
            let child = node.and_then(|node| node.get(&bytes[at + 1..end - 1]));
            at = past_space(bytes, end + 1);
            at = match child {
                Some(child) => self.wanted(child, at, depth)?,
                None => self.skip(at, depth)?,
            };
            match bytes.get(at)? {
                b',' => at = past_space(bytes, at + 1),
                b'}' => return Some(at + 1),
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn wanted(&mut self, node: &Node, start: usize, depth: u8) -> Option<usize> {
        let bytes = self.line.as_bytes();
        let (value, end) = match &bytes[start..] {
            [b'"', ..] => return self.text(node, start),
            [b'[', b']', ..] => (Value::Other, start + 2),
            // Caddy writes each header as a list, which nearly always has one entry.
            [b'[', ..] => {
                return self.text(node, start + 1).filter(|&end| bytes.get(end) == Some(&b']')).map(|end| end + 1);
            }
            [b'{', ..] => (Value::Other, self.object(Some(node), start, depth + 1)?),
            [b'-' | b'0'..=b'9', ..] => {
                let end = number(bytes, start)?;
                let text = self.line.get(start..end)?;
                let whole = scan::number(text.as_bytes()).map(|whole| whole as f64);
                self.found.add_plain(node, Plain::Number(whole.or_else(|| text.parse().ok())?));
                return Some(end);
            }
            _ => word(bytes, start)?,
        };
        self.found.add(node, value);
        Some(end)
    }

    #[inline(always)]
    fn skip(&mut self, start: usize, depth: u8) -> Option<usize> {
        let bytes = self.line.as_bytes();
        match bytes.get(start)? {
            b'"' => Some(string(bytes, start)?.0),
            b'{' => self.object(None, start, depth + 1),
            b'[' => match string(bytes, start + 1) {
                Some((end, _)) if bytes.get(end) == Some(&b']') => Some(end + 1),
                _ => self.skip_list(start, depth + 1),
            },
            b'-' | b'0'..=b'9' => number(bytes, start),
            _ => Some(word(bytes, start)?.1),
        }
    }

    fn skip_list(&mut self, start: usize, depth: u8) -> Option<usize> {
        let (bytes, mut at) = (self.line.as_bytes(), start + 1);
        if *bytes.get(at).filter(|_| depth < MAX_DEPTH)? == b']' {
            return Some(at + 1);
        }
        loop {
            at = self.skip(at, depth)?;
            match bytes.get(at)? {
                b',' => at = past_space(bytes, at + 1),
                b']' => return Some(at + 1),
                _ => return None,
            }
        }
    }

    #[inline(always)]
    fn text(&mut self, node: &Node, start: usize) -> Option<usize> {
        let (end, has_escapes) = string(self.line.as_bytes(), start)?;
        if has_escapes {
            self.found.add(node, Value::Text(Cow::Owned(serde_json::from_str(self.line.get(start..end)?).ok()?)));
        } else {
            self.found.add_plain(node, Plain::Text(self.line.get(start + 1..end - 1)?));
        }
        Some(end)
    }
}

#[inline(always)]
fn past_space(bytes: &[u8], at: usize) -> usize {
    if bytes.get(at) == Some(&b' ') { at + 1 } else { at }
}

/// The position after a string, and whether the string has escapes.
#[inline(always)]
fn string(bytes: &[u8], start: usize) -> Option<(usize, bool)> {
    if *bytes.get(start)? != b'"' {
        return None;
    }
    let (mut at, mut has_escapes) = (start + 1, false);
    loop {
        if let Some(&window) = bytes.get(at..)?.first_chunk() {
            let window = u8x16::from_array(window);
            // Flipping one bit puts the quote right after the control codes, so that one comparison finds them all.
            let flipped = window ^ u8x16::splat(2);
            let is_quote_or_control = flipped.min(u8x16::splat(b'"' ^ 2)).simd_eq(flipped);
            let stops = (is_quote_or_control | window.simd_eq(u8x16::splat(b'\\'))).to_bitmask();
            if stops == 0 {
                at += 16;
                continue;
            }
            at += stops.trailing_zeros() as usize;
        }
        match *bytes.get(at)? {
            b'"' => return Some((at + 1, has_escapes)),
            b'\\' => (at, has_escapes) = (at + escape_length(&bytes[at + 1..])?, true),
            ..b' ' => return None,
            _ => at += 1,
        }
    }
}

/// The length of an escape, including its backslash. `rest` starts after the backslash.
#[cold]
fn escape_length(rest: &[u8]) -> Option<usize> {
    match rest.first()? {
        b'u' => rest.get(1..5)?.iter().all(u8::is_ascii_hexdigit).then_some(6),
        letter => br#""\/bfnrt"#.contains(letter).then_some(2),
    }
}

/// The position after a number that has no exponent.
#[inline(always)]
fn number(bytes: &[u8], start: usize) -> Option<usize> {
    let digits = |start: usize| Some(bytes.get(start..)?.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let start = start + usize::from(bytes[start] == b'-');
    let whole = digits(start).filter(|&count| count == 1 || ((2..20).contains(&count) && bytes[start] != b'0'))?;
    match bytes.get(start + whole) {
        Some(b'.') => digits(start + whole + 1).filter(|&count| count > 0).map(|count| start + whole + 1 + count),
        _ => Some(start + whole),
    }
}

fn word(bytes: &[u8], start: usize) -> Option<(Value<'static>, usize)> {
    match bytes.get(start..)? {
        [b't', b'r', b'u', b'e', ..] => Some((Value::Flag(true), start + 4)),
        [b'f', b'a', b'l', b's', b'e', ..] => Some((Value::Flag(false), start + 5)),
        [b'n', b'u', b'l', b'l', ..] => Some((Value::Other, start + 4)),
        _ => None,
    }
}
