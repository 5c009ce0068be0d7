//! What is wrong with a robots.txt: either it is no such file, or crawlers will not read a line as it was meant.

use alloc::string::String;

use super::MAX_ROBOTS_SIZE;
use super::lines::{Key, Line};
use crate::compile::diagnostic::{Code, Quoted, Report};

const HTML: Code = Code::error("robots-html");
const NOT_TEXT: Code = Code::error("robots-not-text");
pub(super) const TOO_INTRICATE: Code = Code::error("robots-too-intricate");
pub(super) const BROKEN_BLOCK: Code = Code::error("robots-broken-block");
pub(super) const NO_ROOM: Code = Code::error("robots-no-room");

const TOO_LARGE: Code = Code::warning("robots-too-large");
const INVALID_LINE: Code = Code::warning("robots-invalid-line");
const NO_GROUP: Code = Code::warning("robots-no-group");
const JOINED_GROUPS: Code = Code::warning("robots-joined-groups");
pub(super) const OLD_OUTPUT: Code = Code::warning("robots-old-output");

/// The part of a file that crawlers read. A line that crosses the limit is dropped, because a truncated line could
/// forbid more than the whole line.
pub(super) fn within_limit<'t>(file: &'t [u8], report: &mut Report<'_>) -> &'t [u8] {
    let Some(start) = file.get(..=MAX_ROBOTS_SIZE) else { return file };
    let end = start.iter().rposition(|byte| b"\r\n".contains(byte)).unwrap_or(0);
    report.add(TOO_LARGE, &(end + 1..end + 1), "crawlers read only the first 500 KiB, so nothing from here on counts");
    &file[..end]
}

/// Reports a file that is not a robots.txt, and returns `false` for it.
pub(super) fn is_robots_txt(file: &[u8], lines: &[Line<'_>], report: &mut Report<'_>) -> bool {
    // In UTF-16 every ASCII character has a zero byte.
    if file.iter().take(16).any(|&byte| byte == 0) {
        report.add(NOT_TEXT, &(0..0), "this is UTF-16 or binary data, which crawlers cannot read; save it as UTF-8");
        return false;
    }
    // A script's error message above a real file is not a page: crawlers skip it, and obey the rest.
    let is_page = lines.first().is_some_and(|first| {
        let starts_with = |tag: &[u8]| first.text.get(..tag.len()).is_some_and(|own| own.eq_ignore_ascii_case(tag));
        let has_group = || lines.iter().any(|line| line.key == Key::UserAgent && !line.is_misspelt);
        starts_with(b"<!doctype") || starts_with(b"<html") || (starts_with(b"<") && !has_group())
    });
    if is_page {
        let message = "this is an HTML page, not a robots.txt; the server may answer every path with its home page, \
                       a login or a challenge";
        report.add(HTML, &(0..0), message);
    }
    !is_page
}

pub(super) fn warn_of_lines(lines: &[Line<'_>], report: &mut Report<'_>) {
    let mut is_in_group = false;
    // The last line in the present run of `User-agent` lines that looks like the end of a group.
    let mut false_end: Option<&Line<'_>> = None;
    let mut is_in_run = false;
    for line in lines {
        warn_of_line(line, report);
        match line.key {
            Key::UserAgent => {
                if let Some(end) = false_end.take() {
                    let message = format_args!(
                        "this name joins the group above, because by RFC 9309 only `Allow` and `Disallow` end \
                         a list of `User-agent` lines; add an empty `Disallow:` after line {}",
                        end.number
                    );
                    report.add(JOINED_GROUPS, &line.span, message);
                }
                (is_in_group, is_in_run) = (!line.value.eq_ignore_ascii_case(super::block::END_NAME.as_bytes()), true);
            }
            Key::Allow | Key::Disallow => {
                if !is_in_group && line.has_pattern() {
                    report.add(
                        NO_GROUP,
                        &line.span,
                        "this line applies to no crawler; put a `User-agent` line above it",
                    );
                }
                (false_end, is_in_run) = (None, false);
            }
            Key::CrawlDelay | Key::Other if is_in_run => false_end = Some(line),
            _ => {}
        }
    }
}

fn warn_of_line(line: &Line<'_>, report: &mut Report<'_>) {
    let [value, first_word] = [line.value, line.first_word()].map(String::from_utf8_lossy);
    let mut warn = |message: core::fmt::Arguments<'_>| report.add(INVALID_LINE, &line.span, message);
    match line.key {
        Key::Unreadable => warn(format_args!("this line is not of the form `key: value`, so crawlers skip it")),
        key if line.is_misspelt => warn(format_args!(
            "many crawlers skip this line, so it forbids nothing; write `{}:`, a plain space and the value",
            key.as_str()
        )),
        Key::UserAgent if first_word.is_empty() => {
            warn(format_args!("this line names no crawler; write a name such as `ExampleBot`, or `*` alone"));
        }
        Key::UserAgent if first_word != value => warn(format_args!(
            "some crawlers read {} as {} and others do not; write one name on a line, without a version",
            Quoted(&value),
            Quoted(&first_word)
        )),
        Key::Allow | Key::Disallow if !value.is_empty() && !line.has_pattern() => {
            warn(format_args!("{} matches no path; write a path that starts with `/`", Quoted(&value)));
        }
        Key::Allow | Key::Disallow if value.contains([' ', '\t']) => {
            warn(format_args!("no request has a space in its path; write `%20`, or one path on each line"));
        }
        _ => {}
    }
}
