//! The names of a query's parameters, in each of the ways that servers read them.

use alloc::{borrow::Cow, vec::Vec};

use percent_encoding::percent_decode;

/// The names that every server sees, decoded.
pub(super) fn certain_keys(query: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    // Some servers end the query at `#`, and others take that for part of a name or a value.
    let hash = before(query, b"#").len();
    let parameters = query[..hash + before(&query[hash..], b"&").len()].split(|&byte| byte == b'&');
    parameters.map(|parameter| before(parameter, b"=")).map(|key| percent_decode(key).into())
}

/// Visits each name that some server may see, in its [`loose_form`].
pub(super) fn for_each_possible_key(path_and_query: &[u8], mut visit: impl FnMut(&[u8])) {
    let path = before(path_and_query, b"?");
    // A proxy that passes on the decoded path turns `%3F` into the start of a query.
    let decoded_path = Cow::from(percent_decode(path));
    let hidden_query = decoded_path.get(before(&decoded_path, b"?").len()..).unwrap_or_default();
    for query in [hidden_query, &path_and_query[path.len()..]].into_iter().filter(|query| !query.is_empty()) {
        // Older parsers also split at `;`, and some take `#` for the end.
        for parameter in query[1..].split(|byte| matches!(byte, b'&' | b';' | b'#')) {
            let key = loose_form(before(parameter, b"="));
            visit(&key);
            // PHP, Rails and Express read `sort[]` and `sort[name]` as `sort`, and some parsers `[sort]` too.
            if key.contains(&b'[') {
                visit(before(key.strip_prefix(b"[").unwrap_or(&key), b"[]"));
            }
        }
    }
}

/// One form for all spellings that some server takes for the same name.
///
/// A chain of servers may decode twice, and ASP.NET ignores letter case. PHP drops leading spaces, ends a name at a
/// NUL, and turns spaces and dots into `_`.
pub(crate) fn loose_form(key: &[u8]) -> Cow<'_, [u8]> {
    if key.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-')) {
        return key.into();
    }
    let decoded: Vec<u8> = percent_decode(&Cow::from(percent_decode(key))).collect();
    let name = before(&decoded, b"\0").iter().skip_while(|byte| matches!(byte, b' ' | b'+'));
    name.map(|byte| if matches!(byte, b' ' | b'+' | b'.') { b'_' } else { byte.to_ascii_lowercase() }).collect()
}

/// The text up to the first of the marks.
fn before<'t>(text: &'t [u8], marks: &[u8]) -> &'t [u8] {
    text.split(|byte| marks.contains(byte)).next().unwrap_or_default()
}
