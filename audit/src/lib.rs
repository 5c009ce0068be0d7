//! Reports on access logs: which crawlers are genuine, what they took, and what the site's rules would do.
//!
//! An [`Audit`] reads each log once, on all cores, in memory that does not grow with it. Its [`Report`] can be written
//! as text, as a page, or with `serde` as JSON. Files, compression and the resolver are the caller's.
//!
//! A line passes through `formats`, `reading`, `settle` (which asks `trust` and `dns`), `tallies` and `report`. No
//! module imports a later one. Only `judge` asks the core for a verdict.
//!
//! ```
//! use sailcheck_audit::{Audit, Settings};
//! use sailcheck_core::{Bundle, Config, compile};
//!
//! let config = Config::parse(br#"
//!     example = true
//!     lists = [{ origin = "example.com", services = ["ExampleBot"], prefixes = ["192.0.2.0/24"] }]
//! "#).value.ok_or("invalid configuration")?;
//! let now = "2026-12-01T00:00:00Z".parse()?;
//! let bundle = Bundle::load(&compile(&config, &[], now).value.ok_or("no bundle")?)?.enforcing();
//!
//! let log = br#"192.0.2.1 - - [30/Nov/2026:10:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "ExampleBot/1.0""#;
//! let settings = Settings::new(now);
//! let mut audit = Audit::new(&bundle, &settings, None);
//! audit.read("access.log".into(), &log[..]);
//! assert_eq!(serde_json::to_value(audit.into_report())?["claims"]["confirmed"], 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod audit;
mod client;
mod counts;
mod dns;
mod filter;
mod formats;
mod headers;
mod html;
mod judge;
mod reading;
mod referrers;
mod report;
mod settings;
mod settle;
mod tallies;
mod tally;
mod text;
mod timeline;
mod trust;
mod words;

pub use audit::Audit;
pub use dns::LookUp;
pub use filter::Filter;
pub use formats::{FieldNames, Layout, LogFormat, LogFormatError};
pub use html::page;
pub use report::Report;
pub use settings::{Commands, Settings};
pub use text::{write_text, write_user_agents, write_warnings};
