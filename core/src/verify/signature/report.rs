//! What came of a signature.

use alloc::string::String;

use crate::Timestamp;

/// The result for a signature. If there are several, report the one that sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SignatureStatus {
    /// A configured signer made it for this site, and it is in force.
    Verified,
    /// It breaks a rule, or does not match the request.
    Invalid,
    /// It could not be checked, for example because the signer or the key is unknown.
    Unverified,
}

impl SignatureStatus {
    /// Its name in headers and JSON.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Invalid => "invalid",
            Self::Unverified => "unverified",
        }
    }
}

/// The result of checking one signature. All text is printable ASCII, except for tabs and line feeds in `base`.
#[derive(Clone, Debug)]
pub struct SignatureReport {
    /// The result.
    pub status: SignatureStatus,
    /// The signer's number in the bundle, only if verified.
    pub signer: Option<u32>,
    /// Its name in `Signature-Input`. Empty if that field cannot be read.
    pub label: String,
    /// The step that failed, unless verified.
    pub failure: Option<SignatureFailure>,
    /// The signature base, if the steps got as far as building it.
    pub base: Option<String>,
}

impl SignatureReport {
    pub(super) fn new(label: &str, result: Result<u32, Fault>, base: Option<String>) -> Self {
        let (status, signer, failure) = match result {
            Ok(signer) => (SignatureStatus::Verified, Some(signer), None),
            Err(fault) => (fault.status(), None, Some(SignatureFailure(fault))),
        };
        Self { status, signer, label: label.into(), failure, base }
    }
}

/// Why a signature is not verified. With the feature `compile` it can be displayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureFailure(pub(crate) Fault);

/// A variant with one unnamed string holds the name of the faulty field or component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    MissingField(String),
    FieldTooLong(String),
    NotAscii(String),
    NotDictionary(String),
    MissingMember { field: String, key: String },
    Unpaired { label: String },
    NotComponents,
    Parameter { name: &'static str, kind: &'static str },
    Algorithm { alg: String },
    Lifetime { created: Timestamp, expires: Timestamp },
    Early { created: Timestamp, now: Timestamp },
    Expired { expires: Timestamp, now: Timestamp },
    SiteNotCovered,
    TooManyComponents,
    AgentNotCovered,
    NoAgent,
    NoHost,
    OtherSite { host: String },
    NotHttps { host: String },
    UnknownSigner { directory: String },
    UnknownKey { directory: String, keyid: String },
    Repeated(String),
    NotComponent(String),
    Unsupported(String),
    NoPath(String),
    SignatureLength,
    TooMuchWork,
    Mismatch { thumbprint: String },
}

impl Fault {
    fn status(&self) -> SignatureStatus {
        match self {
            Self::Algorithm { .. }
            | Self::TooManyComponents
            | Self::NoAgent
            | Self::NoHost
            | Self::OtherSite { .. }
            | Self::NotHttps { .. }
            | Self::UnknownSigner { .. }
            | Self::UnknownKey { .. }
            | Self::Unsupported(_)
            | Self::TooMuchWork => SignatureStatus::Unverified,
            _ => SignatureStatus::Invalid,
        }
    }
}
