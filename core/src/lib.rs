//! Is this the crawler that it claims to be?
//!
//! This crate is the draft and the request path. It implements draft-kelley-webbotauth-sail-00, and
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

mod pack;
mod prose;
mod space;
mod verify;
pub use verify::{
    address::{EnvoySource, Prefix, client_address, cloudflare_address, forwarded_entry},
    bundle::{Bundle, BundleError, MAX_BUNDLE_SIZE, Service, Source, SourceKind},
    dns::{Cached, DnsCache, DnsResult, HostPattern, HostPatternError, HostStatus, Hosts},
    dns::{DnsBudget, DnsReply, DnsServers, Handled, LOOKUP_TIME_LIMIT_MS, Lookup, Question, RecordType, Transport},
    inquiry::{Inquiry, Need, Request, SIGNATURE_HEADERS},
    response::{CACHE_HEADERS, GRANT_HEADER, PRIVATE_HEADERS, Response, is_grant_name},
    response::{VERDICT_HEADER, VERDICT_NAME_PATTERN, is_verdict_name},
    robots::{Robots, RobotsCrawler, RobotsLine, RobotsRuling},
    rules::{COUNTER_HEADER, COUNTER_TIME_LIMIT_MS, Count, Counter, Counters, KnownCounters, Per, Rule, RuleAction},
    signature::{
        Authority, AuthorityError, Key, Message, SignatureFailure, SignatureReport, SignatureStatus, directory_url,
    },
    timestamp::Timestamp,
    verdict::{Action, Evidence, ExplainedClaim, Explanation, Outcome, Reason, Verdict, VerdictKey},
};
pub use {pack::succession::Succession, prose::Listed, space::Space};

#[cfg(feature = "compile")]
mod compile;
#[cfg(feature = "compile")]
pub use {
    compile::{
        CLOCK_TOLERANCE, Content, HeldCopy,
        catalogue::referrers::{Referrer, referrers},
        catalogue::{CATEGORIES, Catalogue, CatalogueEntry, RobotsName},
        cdns::{Cdn, cdns},
        compile, compile_document,
        config::{Config, FetchSettings, GenericClients, LocalCopy, MAX_CONFIG_SIZE, Receipt, SourceSpec},
        diagnostic::{Checked, Code, Diagnostic, Located, MAX_DIAGNOSTICS, Printable, Quoted, Report, Severity},
        document::resolve::Resolved,
        document::{
            DOCUMENT_WARNINGS, Document, ListedService, MAX_DOCUMENT_SIZE, MAX_LIFETIME, NameIndex, Owner, PrefixSet,
            SCHEMA,
        },
        hosts::{OpenPattern, check_site_pattern},
        keys::{DIRECTORY_LIFETIME, KeyDirectory, MAX_DIRECTORY_SIZE},
        lists::{AddressList, LIST_LIFETIME, ListFormat, MAX_LIST_SIZE},
        notation::{NotationError, parse_prefix},
        origin::{Origin, OriginError},
        robots::{
            MAX_ROBOTS_SIZE, ROBOTS_LIFETIME, RobotsBlock, RobotsContent, RobotsFile, RobotsHostError, RobotsText,
        },
        url::{CheckedUrl, Host, MAX_PAGE_SIZE, MAX_URL_LENGTH, Refusal, Resource, test_address},
        url::{Link, MAX_HOSTS_PER_HEADER, links, links_to_document},
    },
    pack::addresses::governed_pieces,
    verify::claims::syntax::{MAX_NAME_LENGTH, is_name},
    verify::timestamp::TimestampError,
};
