//! Rewrites an array of prefixes, so that a diff shows only the added and removed ones.

use alloc::collections::BTreeSet;
use alloc::{format, string::String, vec::Vec};
use core::ops::Range;

use sailcheck_core::{Located, Prefix, parse_prefix};
use toml::Spanned;
use toml::de::DeValue;

/// An array that was written on one line stays there up to this many prefixes.
const MOST_ON_ONE_LINE: usize = 3;

/// The prefixes of an array in a valid document.
pub(super) fn entries(array: &Spanned<DeValue<'_>>) -> Vec<Located<Prefix>> {
    let items = array.get_ref().as_array().into_iter().flatten();
    let entry = |item: &Spanned<DeValue<'_>>| {
        Some(Located { value: parse_prefix(item.get_ref().as_str()?).ok()?, span: item.span() })
    };
    items.filter_map(entry).collect()
}

/// The array at `span` with just the `wanted` prefixes, which are in order.
///
/// Those that stay keep their order and spelling, and new ones follow them.
pub(super) fn rewritten(
    text: &str,
    span: Range<usize>,
    entries: &[Located<Prefix>],
    wanted: &[Prefix],
    newline: &str,
) -> String {
    let slice = |span: Range<usize>| text.get(span).unwrap_or_default();
    let present: BTreeSet<Prefix> = entries.iter().map(|entry| entry.value).collect();
    let added = wanted.iter().filter(|prefix| !present.contains(prefix)).map(|prefix| format!("\"{prefix}\""));
    let kept = |entry: &Located<Prefix>| wanted.binary_search(&entry.value).ok().map(|_| slice(entry.span.clone()));
    if !slice(span.clone()).contains('\n') && wanted.len() <= MOST_ON_ONE_LINE {
        let items: Vec<String> = entries.iter().filter_map(kept).map(String::from).chain(added).collect();
        return format!("[{}]", items.join(", "));
    }

    let before_first = entries.first().and_then(|first| slice(span.start..first.span.start).rsplit_once('\n'));
    let indent = before_first.map_or("  ", |(_, indent)| indent);
    let mut lines = Vec::from([String::from("[")]);
    let (mut done, mut previous_stays) = (span.start + 1, true);
    for entry in entries.iter().map(Some).chain([None]) {
        // Between two entries stand only a comma, white space and comments.
        let gap = slice(done..entry.map_or(span.end - 1, |entry| entry.span.start));
        for (number, line) in gap.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).enumerate() {
            let line = line.trim_end_matches('\r');
            let (blank, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            match (number, lines.last_mut()) {
                (0, _) if comment.is_empty() => {}
                (0, Some(last)) if previous_stays => last.extend([&blank.replace(',', ""), comment]),
                _ if comment.is_empty() => lines.push(String::new()),
                _ => lines.push(format!("{indent}{comment}")),
            }
        }
        let Some(entry) = entry else { break };
        lines.extend(kept(entry).map(|item| format!("{indent}{item},")));
        (done, previous_stays) = (entry.span.end, kept(entry).is_some());
    }
    lines.extend(added.map(|item| format!("{indent}{item},")));
    let closing = slice(done..span.end - 1).rsplit_once('\n').map(|(_, blank)| blank.replace(',', ""));
    lines.push(closing.unwrap_or_default() + "]");
    lines.join(newline)
}
