//! Origins, which are half of a service's identity (Section 6).

use alloc::{format, string::String};
use core::{fmt, str::FromStr};

use url::Url;

use crate::pack::site::WELL_KNOWN_PATH;
use crate::verify::bundle::is_plain;

/// An `https` origin in serialized form: lower case, an ASCII host, no default port and no trailing slash.
///
/// It is also read from a bare host, and from the URL of its document.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct Origin(String);

impl Origin {
    /// The serialized form, such as `https://example.com`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The well-known URI of its document.
    pub fn document_url(&self) -> String {
        format!("{self}{WELL_KNOWN_PATH}")
    }
}

impl FromStr for Origin {
    type Err = OriginError;

    fn from_str(text: &str) -> Result<Self, OriginError> {
        let text = text.trim();
        let has_scheme = text.contains(":/") || text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("http:"));
        let url = if has_scheme { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
        let url = url.map_err(|_| OriginError::Malformed)?;
        if url.scheme() != "https" {
            return Err(OriginError::NotHttps);
        }
        let has_user = !url.username().is_empty() || url.password().is_some();
        if has_user || !["/", WELL_KNOWN_PATH].contains(&url.path()) || url.query().or(url.fragment()).is_some() {
            return Err(OriginError::MoreThanOrigin);
        }
        let origin = url.origin().ascii_serialization();
        if !is_plain(origin.as_bytes()) || origin.contains('*') {
            return Err(OriginError::Malformed);
        }
        Ok(Self(origin))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Why text is not an origin. `Display` says how to fix it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OriginError {
    /// It has no valid host or port.
    Malformed,
    /// Its scheme is not `https` (Section 3).
    NotHttps,
    /// It has a user, a path, a query or a fragment.
    MoreThanOrigin,
}

impl fmt::Display for OriginError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "write a scheme and one host, such as `https://example.com`",
            Self::NotHttps => "write it with `https://`, the only scheme that SAIL allows",
            Self::MoreThanOrigin => "write only the scheme and the host, such as `https://example.com`",
        })
    }
}

impl core::error::Error for OriginError {}
