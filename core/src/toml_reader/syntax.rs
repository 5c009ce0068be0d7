//! Says where text stops being TOML.
//!
//! One missing bracket or quote makes the parser stumble on every line after it, so only the first
//! fault is reported.

use alloc::vec::Vec;
use core::ops::Range;

use toml::de::{DeTable, Error};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::diagnostic::{Code, Report};

/// The longest text that is searched for all its errors, in bytes. Each takes memory, and any byte can be one.
const MAX_SEARCHED: usize = 64 * 1024;

pub(super) fn report(report: &mut Report<'_>, code: Code, text: &str, error: Error) {
    let start = text.trim_start_matches('\u{feff}').trim_start();
    if start.starts_with(['<', '{']) {
        let kind = if start.starts_with('<') { "HTML or XML" } else { "JSON" };
        let at = text.len() - start.len();
        return report.add(code, &(at..at + 1), format_args!("this is {kind}, where TOML was expected"));
    }
    let error = earliest(text, error);
    let span = error.span().unwrap_or_default();
    let is_on_earlier_line =
        |bracket: &Range<usize>| text.get(bracket.end..span.start).is_some_and(|text| text.contains('\n'));
    if let Some(bracket) = unclosed_bracket(text).filter(is_on_earlier_line) {
        return report.add(code, &bracket, "this bracket is never closed; add the closing one after its last item");
    }
    // An IPv4 address starts like a number, and no key of ours takes a fraction.
    let cause =
        if error.message().starts_with("invalid float") { "text and addresses need quotes" } else { error.message() };
    report.add(code, &span, format_args!("this is not valid TOML: {cause}"));
}

/// `toml` checks structure before values, so its error may only follow from a value before it.
fn earliest(text: &str, error: Error) -> Error {
    let others = if text.len() <= MAX_SEARCHED { DeTable::parse_recoverable(text).1 } else { Vec::new() };
    others.into_iter().min_by_key(|other| other.span().map_or(usize::MAX, |span| span.start)).unwrap_or(error)
}

fn unclosed_bracket(text: &str) -> Option<Range<usize>> {
    let mut open = Vec::new();
    for token in Source::new(text).lex() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open.push(token.span()),
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(open.pop()),
            _ => {}
        }
    }
    open.first().map(|span| span.start()..span.end())
}
