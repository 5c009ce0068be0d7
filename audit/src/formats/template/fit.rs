//! Matches a line against a `log_format`.
//!
//! An unquoted header can contain the same text that follows it in the format. So every possible match is tried, and
//! the line is accepted only if all matches agree on the client.

use memchr::{memchr_iter, memmem};

use super::super::Unreadable;
use super::{ADDRESS, FORWARDED, LogFormat, Shape, USER_AGENT, Values, Variable};

/// The bytes that the search may look at, for each byte of the line and besides. Real formats need one or two passes.
const PASSES: usize = 32;
const SPARE_WORK: usize = 64 * 1024;

pub fn values<'a>(format: &LogFormat, line: &'a [u8]) -> Result<Values<'a>, Unreadable> {
    let rest = line.strip_prefix(&*format.start).ok_or(Unreadable::NotTemplate)?;
    let mut search = Search { values: Values::default(), best: None, budget: PASSES * line.len() + SPARE_WORK };
    search.fit(&format.variables, rest)?;
    search.best.ok_or(Unreadable::NotTemplate)
}

struct Search<'a> {
    /// The values of the match that is being tried.
    values: Values<'a>,
    best: Option<Values<'a>>,
    budget: usize,
}

impl<'a> Search<'a> {
    fn fit(&mut self, variables: &[Variable], text: &'a [u8]) -> Result<(), Unreadable> {
        let Some((variable, later)) = variables.split_first() else {
            return if text.is_empty() { self.found() } else { Ok(()) };
        };
        let after = &*variable.after;
        let longest = longest(variable.shape, text);
        self.spend(longest + 1)?;
        let shortest = match variable.shape {
            Shape::Quoted => longest,
            _ if later.is_empty() => text.len().saturating_sub(after.len()),
            _ => 0,
        };
        let mut from = shortest;
        while from <= longest {
            let window = &text[from..text.len().min(longest + after.len())];
            let Some(offset) = (if window.starts_with(after) { Some(0) } else { memmem::find(window, after) }) else {
                break;
            };
            let (value, rest) = text.split_at(from + offset);
            from += offset + 1;
            if is_whole(variable.shape, value) {
                if let Some(purpose) = variable.purpose {
                    self.values[purpose] = Some(value);
                }
                self.spend(after.len() + 1)?;
                self.fit(later, &rest[after.len()..])?;
            }
        }
        Ok(())
    }

    /// If matches differ in `User-Agent`, the longest value is the whole header.
    fn found(&mut self) -> Result<(), Unreadable> {
        let best = self.best.get_or_insert(self.values);
        if [ADDRESS, FORWARDED].into_iter().any(|purpose| best[purpose] != self.values[purpose]) {
            return Err(Unreadable::AmbiguousTemplate);
        }
        if self.values[USER_AGENT].map(<[u8]>::len) > best[USER_AGENT].map(<[u8]>::len) {
            *best = self.values;
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), Unreadable> {
        self.budget = self.budget.checked_sub(work).ok_or(Unreadable::AmbiguousTemplate)?;
        Ok(())
    }
}

/// How far into the text a value can reach.
fn longest(shape: Shape, text: &[u8]) -> usize {
    let run = |is_part: fn(&u8) -> bool| text.iter().take_while(|byte| is_part(byte)).count();
    let end = match shape {
        Shape::Quoted => super::scan::closing_quote(text),
        Shape::Address => return run(|byte| byte.is_ascii_hexdigit() || b".:-unix".contains(byte)),
        Shape::Number => return run(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')),
        Shape::Words(spaces) => memchr_iter(b' ', text).nth(spaces.into()),
        Shape::Upstreams => memchr_iter(b' ', text)
            .find(|&space| !matches!(text[..space], [.., b',' | b':']) && !text[space..].starts_with(b" : ")),
        Shape::Free => None,
    };
    end.unwrap_or(text.len())
}

fn is_whole(shape: Shape, value: &[u8]) -> bool {
    match shape {
        Shape::Address => matches!(value, b"" | b"-" | b"unix:") || sailcheck_core::client_address(value).is_some(),
        Shape::Words(spaces @ 1..) => memchr_iter(b' ', value).count() == usize::from(spaces),
        _ => true,
    }
}
