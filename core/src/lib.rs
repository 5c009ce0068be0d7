//! Is this the crawler that it claims to be?
//!
//! This crate makes every decision of sailcheck. It implements draft-kelley-webbotauth-sail-00, and
//! section numbers refer to that draft. It has no clock and does no I/O.
//!
//! Without features it loads a [`Bundle`] and gives verdicts. The feature `compile` adds all that
//! happens away from requests: documents, address lists, the configuration and the bundle writer.
//!
//! ```
//! use sailcheck_core::{Bundle, Config, HeldCopy, Outcome, Request, Timestamp, compile};
//!
//! let config = Config::parse(br#"
//!     example = true
//!     publishers = [{ origin = "https://example.com", services = ["ExampleBot"] }]
//! "#).value.ok_or("invalid configuration")?;
//! let document = br#"
//!     schema = "draft-kelley-webbotauth-sail-00"
//!     modified = 2026-09-02T14:00:00Z
//!     expires_after = 86400
//!     services = [{ name = "ExampleBot", exhaustive = true, ipv4_prefixes = ["192.0.2.0/24"] }]
//! "#;
//! let now: Timestamp = "2026-12-01T00:00:00Z".parse()?;
//! let held = HeldCopy::new("https://example.com/.well-known/sail", document, Some(now));
//! let bytes = compile(&config, &[held], now).value.ok_or("no bundle")?;
//!
//! let bundle = Bundle::load(&bytes)?;
//! let request = Request { address: b"203.0.113.9", user_agent: b"ExampleBot/1.0", path: b"/", now };
//! assert_eq!(bundle.verify(&request).outcome(), Outcome::Refuted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod address;
mod bundle;
mod chunks;
mod claims;
mod text;
mod timestamp;
mod verdict;

pub use address::{Prefix, Space, cloudflare_address, source_address};
pub use bundle::{Bundle, BundleError, MAX_BUNDLE_SIZE, Service, Source};
pub use claims::Claims;
pub use timestamp::Timestamp;
pub use verdict::{Action, ExplainedClaim, Explanation, Outcome, Reason, Request, VERDICT_HEADER, Verdict};

/// Puts items behind the feature `compile`.
macro_rules! with_compile {
    ($($item:item)*) => { $(#[cfg(feature = "compile")] $item)* };
}

with_compile! {
    pub use compile::{Content, HeldCopy, compile, compile_document};
    pub use config::{Config, FetchSettings, LocalCopy, MAX_CONFIG_SIZE, Receipt, SourceKind, SourceSpec};
    pub use diagnostic::{Checked, Diagnostic, MAX_DIAGNOSTICS, Severity};
    pub use document::{Document, MAX_DOCUMENT_SIZE};
    pub use origin::{Origin, OriginError};
    pub use timestamp::TimestampError;
}

#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "compile")]
mod config;
#[cfg(feature = "compile")]
mod diagnostic;
#[cfg(feature = "compile")]
mod document;
#[cfg(feature = "compile")]
mod origin;
#[cfg(feature = "compile")]
mod toml_reader;

#[cfg(feature = "compile")]
pub mod discovery;
#[cfg(feature = "compile")]
pub mod fetch;
#[cfg(feature = "compile")]
pub mod lists;
#[cfg(feature = "compile")]
pub mod outline;
#[cfg(feature = "compile")]
pub mod publisher;
#[cfg(feature = "compile")]
pub mod refresh;
