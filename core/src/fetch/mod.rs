//! The rules for every outgoing request: URLs, addresses, redirects and limits.
//!
//! Whoever names a URL can aim the fetcher: a publisher by a redirect, a stranger by a `User-Agent`.
//! A front end therefore moves only the bytes, and a [`Route`] says where they may go.
//!
//! ```
//! use sailcheck_core::FetchSettings;
//! use sailcheck_core::fetch::{FailureKind, Head, Resource, Route, Step};
//!
//! let mut route = Route::start("https://example.com/.well-known/sail", Resource::Document, &FetchSettings::default())?;
//! let moved = Head { status: 301, location: Some(b"//www.example.com/sail.toml"), retry_after: None };
//! assert_eq!(route.handle_head(moved)?, Step::Request);
//! assert_eq!(route.url().as_str(), "https://www.example.com/sail.toml");
//!
//! let refused = route.destinations(&["10.0.0.1".parse()?]).unwrap_err();
//! assert_eq!(refused.kind, FailureKind::Policy);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checked_url;
mod destination;
mod failure;
mod http_time;
mod route;

pub use checked_url::{CheckedUrl, Host, MAX_URL_LENGTH, Refusal};
pub(crate) use checked_url::{MAX_HOST_LENGTH, is_host_name};
pub use destination::{Destination, MAX_DESTINATIONS};
pub use failure::{Failure, FailureKind, ShownUrl};
pub use http_time::{RetryAfter, http_date};
pub use route::{Head, MAX_REDIRECTS, Redirect, Route, Step};

use crate::lists::MAX_LIST_SIZE;
use crate::{MAX_DOCUMENT_SIZE, SourceKind};

/// The `User-Agent` of every request.
pub const USER_AGENT: &str = concat!("sailcheck/", env!("CARGO_PKG_VERSION"));

/// How long one hop may take to connect, the TLS handshake included, in seconds.
pub const CONNECT_SECONDS: u32 = 15;

/// How long a whole fetch may take, with its name lookups, redirects and body, in seconds.
pub const JOB_SECONDS: u32 = 30;

/// The most that a page may hold, in bytes: 1 MiB.
pub const MAX_PAGE_SIZE: usize = 1 << 20;

/// What is fetched. It decides which URLs are allowed and how much is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    /// The SAIL document of an origin that the operator named.
    Document,
    /// An address list.
    List,
    /// A page for people, which may also come over `http`.
    Page,
    /// The SAIL document of a host that a stranger named: only the well-known path, on port 443 (Section 9.1).
    Discovery,
}

impl Resource {
    /// The most that its body may hold, in bytes, after decompression.
    pub const fn size_limit(self) -> usize {
        match self {
            Self::Document | Self::Discovery => MAX_DOCUMENT_SIZE,
            Self::List => MAX_LIST_SIZE,
            Self::Page => MAX_PAGE_SIZE,
        }
    }

    /// The request's `Accept`. It rules nothing out, since a document counts whatever its media type (Section 3).
    pub const fn accept(self) -> &'static str {
        match self {
            Self::Document | Self::Discovery => "application/sail+toml, */*;q=0.5",
            Self::List => "*/*",
            Self::Page => "text/html, application/xhtml+xml, */*;q=0.1",
        }
    }

    const fn noun(self) -> &'static str {
        match self {
            Self::Document | Self::Discovery => "document",
            Self::List => "list",
            Self::Page => "page",
        }
    }
}

impl From<SourceKind> for Resource {
    fn from(kind: SourceKind) -> Self {
        match kind {
            SourceKind::Document => Self::Document,
            SourceKind::List => Self::List,
        }
    }
}
