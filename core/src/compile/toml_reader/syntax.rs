//! Says where text stops being TOML.
//!
//! One missing bracket or quote makes the parser stumble on every line after it, so only the first
//! fault is reported.

use alloc::vec::Vec;
use core::ops::Range;

use toml::de::{DeTable, Error};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::bare;
use crate::compile::diagnostic::{Code, Report};
use crate::compile::notation::parse_prefix;

/// The longest text that is searched for all its errors, in bytes. Each takes memory, and any byte can be one.
const MAX_SEARCHED: usize = 64 * 1024;

/// How a file starts that is given in place of TOML.
const OTHER_FORMATS: [(&str, &str); 3] = [("<", "HTML or XML"), ("{", "JSON"), ("```", "a Markdown code block")];

pub(super) fn report(report: &mut Report<'_>, code: Code, text: &str, error: Error) {
    let start = text.trim_start_matches('\u{feff}').trim_start();
    if let Some((mark, kind)) = OTHER_FORMATS.iter().find(|(mark, _)| start.starts_with(mark)) {
        let at = text.len() - start.len();
        return report.add(code, &(at..at + mark.len()), format_args!("this is {kind}, where TOML was expected"));
    }
    if let Some(entry) = first_entry(start) {
        let at = text.len() - start.len();
        let message = "this is an address list, where TOML was expected; `sailcheck import` converts it";
        return report.add(code, &(at + entry.start..at + entry.end), message);
    }
    let error = earliest(text, error);
    let span = error.span().unwrap_or_default();
    let is_on_earlier_line =
        |bracket: &Range<usize>| text.get(bracket.end..span.start).is_some_and(|text| text.contains('\n'));
    if let Some(bracket) = unclosed_bracket(text).filter(is_on_earlier_line) {
        return report.add(code, &bracket, "this bracket is never closed; add the closing one after its last item");
    }
    if let Some((at, character)) = typographic_character(text, span.start) {
        let (number, span) = (u32::from(character), at..at + character.len_utf8());
        let message =
            format_args!("TOML allows U+{number:04X} only in strings and comments; use plain spaces and quotes");
        return report.add(code, &span, message);
    }
    if let Some((key, span, kind)) = bare_value(text, span.start) {
        return report.add(code, &span, format_args!("`{key}` cannot take this; write {kind}"));
    }
    // An IPv4 address starts like a number, and no key of ours takes a fraction.
    let cause =
        if error.message().starts_with("invalid float") { "text and addresses need quotes" } else { error.message() };
    report.add(code, &span, format_args!("this is not valid TOML: {cause}"));
}

/// The address that the text starts with, comments aside.
fn first_entry(text: &str) -> Option<Range<usize>> {
    let is_remark = |line: &&str| line.trim().is_empty() || line.starts_with('#');
    let at = text.split_inclusive('\n').take_while(is_remark).map(str::len).sum();
    let entry = text.get(at..)?.split([' ', '\t', ',', '\r', '\n']).next()?;
    parse_prefix(entry).ok().map(|_| at..at + entry.len())
}

/// If the error is in a value that takes no quotes, returns its key, its span and what to write.
///
/// Without this, the parser would advise adding quotes, and the next run would advise removing them.
fn bare_value(text: &str, error: usize) -> Option<(&str, Range<usize>, &'static str)> {
    let line_start = text.get(..error)?.rfind('\n').map_or(0, |newline| newline + 1);
    let line = text.get(line_start..)?.split(['#', '\n']).next()?.trim_end();
    let (key, value) = line.split_once('=')?;
    let (value, end) = (value.trim_start(), line_start + line.len());
    let kind = bare::kind_of(key.trim()).filter(|_| (end - value.len()..=end).contains(&error))?;
    Some((key.trim(), end - value.len()..end, kind))
}

/// The first error in the text. `toml` checks structure before values, so the error that it returns may be caused by an
/// earlier bad value.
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

/// The first character on the error's line that is not ASCII and stands outside strings and comments.
///
/// Text from a web page or a word processor brings no-break spaces and curly quotes, which look right.
fn typographic_character(text: &str, error: usize) -> Option<(usize, char)> {
    let line_start = text.get(..error)?.rfind('\n').map_or(0, |newline| newline + 1);
    let tokens = Source::new(text).lex().skip_while(|token| token.span().start() < line_start);
    let line = tokens.take_while(|token| token.kind() != TokenKind::Newline);
    line.filter(|token| token.kind() == TokenKind::Atom).find_map(|token| {
        let (start, end) = (token.span().start(), token.span().end());
        let (offset, character) = text.get(start..end)?.char_indices().find(|(_, character)| !character.is_ascii())?;
        Some((start + offset, character))
    })
}
