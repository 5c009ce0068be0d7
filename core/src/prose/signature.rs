//! Why a signature failed, in words for the developer of its signer.

use alloc::string::{String, ToString};
use core::fmt;

use crate::SignatureFailure;
use crate::verify::signature::Fault::*;

impl SignatureFailure {
    /// The step's stable name: `fields`, `parameters`, `time`, `coverage`, `site`, `key`, `base` or `signature`.
    pub fn step(&self) -> &'static str {
        match self.0 {
            MissingField(_) | FieldTooLong(_) | NotAscii(_) | NotDictionary(_) => "fields",
            MissingMember { .. } | Unpaired { .. } => "fields",
            NotComponents | Parameter { .. } | Algorithm { .. } => "parameters",
            Lifetime { .. } | Early { .. } | Expired { .. } => "time",
            SiteNotCovered | TooManyComponents | AgentNotCovered | NoAgent => "coverage",
            NoHost | OtherSite { .. } | NotHttps { .. } => "site",
            UnknownSigner { .. } | UnknownKey { .. } => "key",
            Repeated(_) | NotComponent(_) | Unsupported(_) | NoPath(_) => "base",
            SignatureLength | TooMuchWork | Mismatch { .. } => "signature",
        }
    }

    /// What is wrong.
    pub fn message(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for SignatureFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            MissingField(field) => write!(f, "the request has no `{field}` field"),
            FieldTooLong(field) => write!(f, "`{field}` is longer than 8192 bytes"),
            NotAscii(field) => write!(f, "`{field}` has a byte that is not printable ASCII"),
            NotDictionary(field) => write!(f, "`{field}` is not a dictionary by RFC 9651"),
            MissingMember { field, key } => write!(f, "`{field}` has no member `{key}`"),
            Unpaired { label } => write!(f, "`signature` has no member `{label}` with base64 between colons"),
            NotComponents => f.write_str("the components must be strings in parentheses"),
            Parameter { name, kind } => write!(f, "the parameter `{name}` is required, and must be {kind}"),
            Algorithm { alg } => write!(f, "`alg` is {alg}, and only \"ed25519\" is checked"),
            Lifetime { created, expires } => {
                write!(f, "it lasts from {created} to {expires}, and must last from 0 to 86400 seconds")
            }
            Early { created, now } => write!(f, "it was created at {created}, and the time is only {now}"),
            Expired { expires, now } => write!(f, "it expired at {expires}, and the time is {now}"),
            SiteNotCovered => f.write_str("it must cover `@authority` or `@target-uri`"),
            TooManyComponents => f.write_str("it covers more than 64 components"),
            AgentNotCovered => f.write_str("it must cover `signature-agent`"),
            NoAgent => f.write_str("it must cover one https URL, without parameters, in `signature-agent`"),
            NoHost => f.write_str("the request names no valid host"),
            OtherSite { host } => write!(f, "the request is for `{host}`, which is not among `authorities`"),
            NotHttps { host } => write!(
                f,
                "the request did not come over https; if a proxy ended TLS, add `https://{host}` to `authorities`"
            ),
            UnknownSigner { directory } => write!(f, "no configured signer has current keys from {directory}"),
            UnknownKey { directory, keyid } => {
                write!(f, "{directory} has no current key with the thumbprint or unique `kid` `{keyid}`")
            }
            Repeated(component) => write!(f, "it covers {component} twice"),
            NotComponent(component) => write!(f, "{component} is not the lower-case name of a component"),
            Unsupported(component) => write!(f, "the component {component} is not supported"),
            NoPath(component) => write!(f, "it covers `{component}`, but the request's target is not a path"),
            SignatureLength => f.write_str("an Ed25519 signature must have 64 bytes"),
            TooMuchWork => f.write_str("at most three signatures are verified for one request"),
            Mismatch { thumbprint } => write!(f, "the key `{thumbprint}` did not sign this base"),
        }
    }
}
