//! Where a row ends, and where its comment starts.

use super::cells::SEPARATORS;

/// Each row without its comment. A row ends with its line, unless the line ends within a quoted cell.
pub(super) fn rows(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    core::iter::from_fn(move || {
        let (row, rest) = Some(text).filter(|text| !text.is_empty())?.split_at(content_length(text));
        text = rest.split_once(['\n', '\r']).map_or("", |(_, next)| next);
        Some(row)
    })
}

fn content_length(text: &str) -> usize {
    let (mut at, mut previous) = (0, None);
    while let Some((before, rest)) = text.split_at_checked(at)
        && let Some(character) = rest.chars().next()
    {
        if matches!(character, '\n' | '\r' | '#') || rest.starts_with("//") && !before.ends_with(':') {
            break;
        }
        // A quote within a cell, as in `19" rack`, opens nothing. A doubled quote closes the cell and opens it again.
        let opens_cell = character == '"' && previous.is_none_or(|mark| mark == '"' || SEPARATORS.contains(&mark));
        at += match rest.strip_prefix('"').filter(|_| opens_cell).and_then(|quoted| quoted.find('"')) {
            Some(length) => length + 2,
            None => character.len_utf8(),
        };
        if !matches!(character, ' ' | '\u{feff}') {
            previous = Some(character);
        }
    }
    at
}
