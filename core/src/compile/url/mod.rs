//! The URLs that a configuration, a redirect or a `User-Agent` may name.

mod address;
mod checked;
mod links;

use crate::{MAX_DIRECTORY_SIZE, MAX_DOCUMENT_SIZE, MAX_LIST_SIZE, SourceKind};
pub use address::test_address;
pub use checked::{CheckedUrl, Host, MAX_URL_LENGTH, Refusal};
use checked::{MAX_HOST_LENGTH, is_host_name};
pub use links::{Link, MAX_HOSTS_PER_HEADER, links, links_to_document};

/// The most that a page may hold, in bytes: 1 MiB.
pub const MAX_PAGE_SIZE: usize = 1 << 20;

/// What is fetched. It decides which URLs are allowed and how much is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    /// The SAIL document of an origin that the operator named.
    Document,
    /// An address list.
    List,
    /// A signer's key directory, which may not redirect.
    Keys,
    /// The site's own robots.txt. One that is not found is empty.
    Robots,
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
            // Only the start of a long robots.txt counts, but it is still a valid one.
            Self::List | Self::Robots => MAX_LIST_SIZE,
            Self::Keys => MAX_DIRECTORY_SIZE,
            Self::Page => MAX_PAGE_SIZE,
        }
    }

    /// The request's `Accept`. It rules nothing out, since a document counts whatever its media type (Section 3).
    pub const fn accept(self) -> &'static str {
        match self {
            Self::Document | Self::Discovery => "application/sail+toml, */*;q=0.5",
            Self::List => "*/*",
            Self::Robots => "text/plain, */*;q=0.5",
            Self::Keys => "application/http-message-signatures-directory+json, application/json;q=0.9, */*;q=0.5",
            Self::Page => "text/html, application/xhtml+xml, */*;q=0.1",
        }
    }

    /// What a message calls it.
    pub const fn noun(self) -> &'static str {
        match self {
            Self::Document | Self::Discovery => "document",
            Self::List => "list",
            Self::Robots => "robots.txt",
            Self::Keys => "key directory",
            Self::Page => "page",
        }
    }
}

impl From<SourceKind> for Resource {
    fn from(kind: SourceKind) -> Self {
        match kind {
            SourceKind::Document => Self::Document,
            SourceKind::List => Self::List,
            SourceKind::Keys => Self::Keys,
            SourceKind::Robots => Self::Robots,
        }
    }
}
