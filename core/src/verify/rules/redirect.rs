//! Where a rule's `redirect` sends a request.

use alloc::string::{String, ToString};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::Target;

/// Stands for the request's path and query. The compiler admits it only after the host.
pub(crate) const PLACEHOLDER: &str = "{path}";

/// What could end a header or a URL, or pass for a slash.
const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'#');

/// In a query the path is one value, and must add no parameter.
const UNSAFE_IN_QUERY: &AsciiSet = &UNSAFE.add(b'%').add(b'&').add(b';').add(b'+').add(b'=').add(b'?');

/// A longer path is left out. nginx refuses an answer whose headers pass 4 KiB, and would then let the request in.
const MAX_PATH_LENGTH: usize = 1024;

pub(crate) fn location(template: &str, target: &Target) -> String {
    let Some((before, after)) = template.split_once(PLACEHOLDER) else { return template.into() };
    let escaped = if before.contains(['?', '#']) { UNSAFE_IN_QUERY } else { UNSAFE };
    let path = percent_encode(target.path_and_query(), escaped).to_string();
    // Only a slash ends the host for certain.
    let is_usable = path.starts_with('/') && path.len() <= MAX_PATH_LENGTH;
    [before, if is_usable { &path } else { "/" }, after].concat()
}
