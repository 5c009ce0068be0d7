//! Whether sites can fetch and use a signer's key directory.

use alloc::{string::String, vec, vec::Vec};

use sailcheck_core::{Checked, Key, KeyDirectory, Space, Timestamp};
use sailcheck_holder::{Failure, FailureKind};

use super::{Check, Finding, Served, media_type};
use crate::lint_directory;

const MEDIA_TYPE: &str = "application/http-message-signatures-directory+json";

const STATUS: Check = Check { name: "status", section: None };
const MEDIA: Check = Check { name: "media-type", section: None };
const VALIDITY: Check = Check { name: "validity", section: None };
const EXPIRY: Check = Check { name: "expiry", section: None };

/// How long a site may take to fetch again, in seconds: half an hour and its jitter.
const REFRESH: i64 = 2400;

/// The probe of one key directory.
#[derive(Debug)]
pub struct DirectoryProbe {
    /// In the order of the checks.
    pub findings: Vec<Finding>,
    /// The body that was served. It is empty if none was.
    pub body: Vec<u8>,
    /// What `lint` makes of that body.
    pub linted: Checked<KeyDirectory>,
}

impl DirectoryProbe {
    /// Judges the fetch of the directory at that URL.
    pub fn new(url: &str, fetched: Result<Served<'_>, &Failure>, space: Space, now: Timestamp) -> Self {
        let served = match fetched {
            Ok(served) => served,
            Err(failure) => {
                let findings = vec![STATUS.error(&failure.message, remedy(failure))];
                return Self { findings, body: Vec::new(), linted: Checked { value: None, diagnostics: Vec::new() } };
            }
        };
        let linted = lint_directory(served.body, space, now, &[]);
        let mut findings = vec![
            STATUS.pass(format_args!("{url} gives status 200")),
            media_type(MEDIA, MEDIA_TYPE, served.media_type),
            match (&linted.value, linted.diagnostics.len()) {
                (Some(_), 0) => VALIDITY.pass("the directory is valid"),
                (Some(_), _) => VALIDITY.warning("the directory is valid, with warnings", "Follow the diagnostics."),
                (None, _) => {
                    VALIDITY.error("the body is not a usable key directory", "Fix the errors in the diagnostics.")
                }
            },
        ];
        findings.extend(linted.value.as_ref().map(|directory| expiry(directory.keys(), now)));
        Self { findings, body: served.body.into(), linted }
    }
}

fn expiry(keys: &[Key], now: Timestamp) -> Finding {
    let current: Vec<String> =
        keys.iter().filter(|key| key.is_current(now)).map(|key| (*key.thumbprint).into()).collect();
    if current.is_empty() {
        EXPIRY.error(
            "no key is current, so no signature verifies",
            "Publish a key that is valid now: check its `nbf` and `exp`.",
        )
    } else if !keys.iter().any(|key| key.is_current(now.plus_seconds(REFRESH))) {
        EXPIRY.warning(
            format_args!("every key expires within {REFRESH} s, and sites may not fetch again by then"),
            "Publish each key an hour before you sign with it.",
        )
    } else {
        EXPIRY.pass(format_args!("signatures verify with `{}`", current.join("`, `")))
    }
}

fn remedy(failure: &Failure) -> &'static str {
    match (failure.kind, failure.status) {
        (_, Some(404 | 410)) => "Serve the directory at exactly this path.",
        (FailureKind::Network, _) | (_, Some(401 | 403 | 429)) => super::remedy(failure),
        (FailureKind::Content, _) => "Serve a directory of 64 KiB at most, plain or in gzip.",
        _ => "Answer with status 200 and the directory, from a public address. Sites follow no redirect.",
    }
}
