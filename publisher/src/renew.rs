//! Moving `expires` on. Every other byte stays, `modified` above all (Section 4.3).

use alloc::{string::ToString, vec::Vec};
use core::fmt;

use sailcheck_core::{Diagnostic, Document, Space, Timestamp};

/// The document with `expires` that many seconds after `now`.
///
/// The result is not validated: `modified` may lie beyond the new expiry, for one.
pub fn renew(document: &[u8], space: Space, seconds: u32, now: Timestamp) -> Result<Vec<u8>, RenewError> {
    let read = Document::parse(document, space);
    let errors: Vec<Diagnostic> = read.errors().cloned().collect();
    let span = match (read.value, errors.as_slice()) {
        (Some(valid), _) => valid.expires.ok_or(RenewError::NoExpires)?.span,
        // Someone edited an expired document. Renewing it fixes this one error.
        (None, [only]) if only.code == "expires-before-modified" => only.span.clone(),
        (None, _) => return Err(RenewError::Invalid(errors)),
    };
    let mut renewed = document.to_vec();
    renewed.splice(span, floor(now, 1).plus_seconds(seconds.into()).to_string().into_bytes());
    Ok(renewed)
}

/// The time, rounded down to a multiple of that many seconds.
pub(crate) fn floor(time: Timestamp, seconds: i64) -> Timestamp {
    Timestamp::from_millis(time.millis() - time.millis().rem_euclid(seconds * 1000))
}

/// Why a document was not renewed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenewError {
    /// It has these errors.
    Invalid(Vec<Diagnostic>),
    /// It has only `expires_after`.
    NoExpires,
}

impl fmt::Display for RenewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Invalid(_) => "the document is not valid",
            Self::NoExpires => {
                "the document has `expires_after`, which needs no renewal; to use `renew`, replace it with \
                 `expires` and a time"
            }
        })
    }
}

impl core::error::Error for RenewError {}
