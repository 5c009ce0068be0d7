//! All that goes into a bundle, as plain values.

use alloc::{boxed::Box, vec::Vec};

use super::addresses::Ranges;
use super::robots::{Fallbacks, RobotsSpec};
use super::rule::RuleSpec;
use crate::verify::bundle::records::{Completeness, CopyState, KeyRecord};
use crate::{Authority, HostPattern, Key, SourceKind, Space, Timestamp};

/// The only place where a document is looked for (Section 3).
pub(crate) const WELL_KNOWN_PATH: &str = "/.well-known/sail";

/// The names of the services that stand for an empty `User-Agent`, and for any unknown crawler.
pub(crate) const EMPTY_USER_AGENT: &str = "no-user-agent";
pub(crate) const UNKNOWN_CRAWLER: &str = "unknown-crawler";

#[derive(Debug, Default)]
pub(crate) struct Site {
    pub(crate) policy: SitePolicy,
    /// Ascending numbers of prefix sets.
    pub(crate) set_lists: Vec<Box<[u32]>>,
    pub(crate) sources: Vec<SiteSource>,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) evidence: Vec<SharedEvidence>,
    pub(crate) services: Vec<SiteService>,
    pub(crate) rules: Vec<RuleSpec>,
}

#[derive(Debug, Default)]
pub(crate) struct SitePolicy {
    pub(crate) space: Space,
    pub(crate) exempt_paths: Vec<Box<str>>,
    pub(crate) exempt_tokens: Vec<Box<str>>,
    pub(crate) proxies: Ranges,
    pub(crate) cdns: Ranges,
    /// The sources that list further proxies.
    pub(crate) proxy_lists: Vec<u32>,
    pub(crate) authorities: Vec<Authority>,
    pub(crate) asks_dns: bool,
    pub(crate) dns_wait_ms: u32,
    /// Host patterns, each with the source that is its robots.txt.
    pub(crate) robots_hosts: Vec<(Box<str>, u32)>,
}

#[derive(Clone, Debug)]
pub(crate) struct SiteSource {
    pub(crate) url: Box<str>,
    pub(crate) kind: SourceKind,
    /// The labels of a list's `select`, one a line.
    pub(crate) selection: Box<str>,
    pub(crate) state: CopyState,
    pub(crate) received: Option<Timestamp>,
    pub(crate) modified: Option<Timestamp>,
    /// `None` without a copy, and for a copy whose receipt is unknown.
    pub(crate) expires: Option<Timestamp>,
    pub(crate) addresses: Ranges,
    pub(crate) keys: Vec<Key>,
    pub(crate) robots: RobotsSpec,
}

impl SiteSource {
    /// A source without a copy.
    pub(crate) fn missing(url: &str, kind: SourceKind) -> Self {
        Self {
            url: url.into(),
            kind,
            selection: Box::default(),
            state: CopyState::Missing,
            received: None,
            modified: None,
            expires: None,
            addresses: Ranges::default(),
            keys: Vec::new(),
            robots: RobotsSpec::default(),
        }
    }

    /// About how many bytes its copy takes in a bundle.
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler leaves sources out"))]
    pub(crate) fn size(&self, set_lists: &[Box<[u32]>]) -> usize {
        let set_lists: usize = set_lists.iter().map(|sets| 8 + 4 * sets.len()).sum();
        let keys = self.keys.iter().map(|key| size_of::<KeyRecord>() + key.thumbprint.len()).sum::<usize>();
        8 * self.addresses.ipv4.len() + 20 * self.addresses.ipv6.len() + set_lists + keys + self.robots.size()
    }
}

/// The origin, category and mode of a service. Many services share them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Profile {
    /// Empty for scripts and unknown crawlers.
    pub(crate) origin: Box<str>,
    /// Empty if there is none.
    pub(crate) category: Box<str>,
    pub(crate) enforce: bool,
}

#[derive(Debug)]
pub(crate) struct SiteService {
    pub(crate) name: Box<str>,
    pub(crate) family: bool,
    /// Indexes of `Site::profiles` and `Site::evidence`.
    pub(crate) profile: u32,
    pub(crate) evidence: u32,
    pub(crate) completeness: Completeness,
    /// The service's document or lists: each source's index, with the set list of the prefixes that the service sends
    /// from.
    pub(crate) bindings: Vec<(u32, u32)>,
    pub(crate) robots: Fallbacks,
}

/// A service's evidence besides its document or lists. Many services share it.
#[derive(Debug, Default)]
pub(crate) struct SharedEvidence {
    /// Prefixes from the configuration or the catalogue. They never expire.
    pub(crate) prefixes: Ranges,
    pub(crate) hosts: Vec<HostPattern>,
    /// The host patterns of the operator's other crawlers, which the site may not have configured.
    pub(crate) operator_hosts: Vec<HostPattern>,
    /// The URL of each signer's key directory, and its source if the site checks signatures.
    pub(crate) signers: Vec<(Box<str>, Option<u32>)>,
    /// Whether the operator's customers can pass these checks too.
    pub(crate) shared: bool,
    /// Whether its signature names a platform, and not the platform's customer.
    pub(crate) hosted_browser: bool,
}

/// Whether the text can be a category or a rule's name: lower-case letters, digits and hyphens.
pub(crate) fn is_category(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
