//! Mistakes in the names that a site configures.

use super::codes;
use crate::compile::diagnostic::{Located, Quoted, Report};

/// Tokens in the headers of the common browsers and of the systems that they run on.
const BROWSER_TOKENS: &str = "Mozilla 5.0 compatible AppleWebKit 537.36 605.1.15 KHTML like Gecko Chrome Chromium CriOS \
    Safari Version Mobile Firefox FxiOS rv Edg Edge EdgA EdgiOS OPR Opera SamsungBrowser YaBrowser UCBrowser Vivaldi Brave \
    GSA MSIE Trident Windows NT 10.0 Win64 WOW64 x64 Macintosh Intel Mac OS X X11 Linux x86_64 Ubuntu CrOS Android K wv \
    Build iPhone iPad CPU";

/// Reports a name that would make people claimants, or that looks like a wildcard.
pub(super) fn check(name: &Located<&str>, report: &mut Report<'_>) {
    let quoted = Quoted(name.value);
    if BROWSER_TOKENS.split(' ').any(|token| token.eq_ignore_ascii_case(name.value)) {
        let message = format_args!(
            "browsers send {quoted}, so every person would claim to be this crawler; write the crawler's own name"
        );
        report.add(codes::BAD_VALUE, &name.span, message);
    } else if name.value.contains('*') {
        let message = format_args!("a `*` in a name is no wildcard, so {quoted} matches only itself; list each name");
        report.add(codes::NO_EFFECT, &name.span, message);
    }
}
