//! Advice on a signer's key directory.

use alloc::vec::Vec;

use sailcheck_core::{Checked, Code, KeyDirectory, Quoted, Report, Space, Timestamp};

const NO_KEY: Code = Code::error("no-usable-key");
const NOT_CURRENT: Code = Code::warning("key-not-current");
const IN_MILLISECONDS: Code = Code::warning("key-time-in-milliseconds");
const OWN_KID: Code = Code::warning("kid-not-thumbprint");

/// As seconds this is in the year 5138, and as milliseconds in 1973.
const IMPLAUSIBLE: Timestamp = Timestamp::from_millis(0).plus_seconds(100_000_000_000);

/// Whether a file is meant as a key directory. A SAIL document is TOML, which cannot start with a brace.
pub fn is_directory(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let mut strings = text.split(|&byte| byte == b'"');
    text.starts_with(b"{") && strings.any(|string| matches!(string, b"keys" | b"kty"))
}

/// Validates a key directory, and warns of likely mistakes, except those with the `allowed` codes.
///
/// Sites treat a directory without a usable key as withdrawing all keys. Here that is an error.
pub fn lint_directory(bytes: &[u8], space: Space, now: Timestamp, allowed: &[&str]) -> Checked<KeyDirectory> {
    let allowed: Vec<&str> = allowed.iter().copied().chain([KeyDirectory::EMPTY.name()]).collect();
    let mut report = Report::new(bytes).allowing(&allowed);
    let Some(directory) = KeyDirectory::read(&mut report, space) else { return report.finish(None) };
    if directory.keys().is_empty() {
        report.add(NO_KEY, &(0..0), "there is no usable key, so sites verify none of this signer's requests");
    }
    for (key, span) in directory.keys().iter().zip(directory.spans()) {
        match (key.not_before, key.expires) {
            (start, end) if start.max(end) >= Some(IMPLAUSIBLE) => {
                report.add(
                    IN_MILLISECONDS,
                    span,
                    "`nbf` and `exp` are in seconds, but this time looks like milliseconds; divide it by 1000",
                );
            }
            _ if key.is_current(now) => {}
            (_, Some(end)) if end < now => {
                report.add(
                    NOT_CURRENT,
                    span,
                    format_args!("this key expired at {end}; remove it, or set a later `exp`"),
                );
            }
            (Some(start), _) => report.add(NOT_CURRENT, span, format_args!("this key is not valid until {start}")),
            (None, _) => {}
        }
        if let Some(kid) = key.kid.as_deref().filter(|kid| **kid != *key.thumbprint) {
            let (kid, thumbprint) = (Quoted(kid), &key.thumbprint);
            let message =
                format_args!("`kid` is {kid}, but a signature's `keyid` should be the thumbprint, `{thumbprint}`");
            report.add(OWN_KID, span, message);
        }
    }
    report.finish(Some(directory))
}

/// The code of each warning of [`lint_directory`] that a signer may mean to live with.
pub fn directory_warning_codes() -> impl Iterator<Item = &'static str> {
    [KeyDirectory::SKIPPED, NOT_CURRENT, OWN_KID].into_iter().map(Code::name)
}
