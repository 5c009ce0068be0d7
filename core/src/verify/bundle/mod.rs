//! The bundle: the names, their evidence and the rules, as tables. A request needs no other data.

pub(crate) mod format;
pub(crate) mod ranges;
pub(crate) mod records;
mod service;
mod source;

use alloc::{boxed::Box, vec::Vec};

use once_cell::race::OnceBox;

use super::signature::Keyring;
use crate::{HostPattern, Rule, Timestamp, pack};
pub use format::{BundleError, MAX_BUNDLE_SIZE};
use records::{Span, Tables};
pub use service::Service;
pub(crate) use source::optional_time;
pub use source::{Source, SourceKind};

self_cell::self_cell!(
    struct Loaded {
        owner: Vec<u8>,
        #[covariant]
        dependent: Tables,
    }
);

/// A loaded bundle, ready to give verdicts.
pub struct Bundle {
    loaded: Loaded,
    pub(crate) enforces_all: bool,
    // Both are built on first use: `host_patterns` for a DNS answer, and `keyring` for a signature.
    host_patterns: OnceBox<Vec<HostPattern>>,
    keyring: OnceBox<Keyring>,
}

impl Bundle {
    /// Validates a bundle and loads a copy of it.
    ///
    /// The checksum detects damage, not forgery. Anyone who can write the bytes is trusted.
    pub fn load(bytes: &[u8]) -> Result<Self, BundleError> {
        Self::from_bytes(bytes.into())
    }

    /// Like [`load`](Self::load), but takes the bytes instead of copying them.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, BundleError> {
        let bytes = match format::check(&bytes)? {
            format::VERSION => bytes,
            earlier => pack::migration::upgrade(&bytes, earlier)?,
        };
        Self::from_checked_bytes(bytes)
    }

    pub(crate) fn from_checked_bytes(bytes: Vec<u8>) -> Result<Self, BundleError> {
        let loaded = Loaded::try_new(bytes, |bytes| Tables::read(bytes))?;
        let bundle = Self { loaded, enforces_all: false, host_patterns: OnceBox::new(), keyring: OnceBox::new() };
        if bundle.has_plain_labels() { Ok(bundle) } else { Err(BundleError::Malformed) }
    }

    /// Names, origins and categories go into a header without escaping, so they must need none.
    fn has_plain_labels(&self) -> bool {
        let tables = self.tables();
        let is_label = |span: Span| is_plain(span.of(tables.text.as_bytes()));
        tables.services.iter().all(|service| [service.name, service.origin, service.category].into_iter().all(is_label))
            && tables.rules.iter().all(|rule| is_label(rule.name))
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables<'_> {
        self.loaded.borrow_dependent()
    }

    /// The same bundle with every service in enforce mode, to learn what that would reject.
    /// A rule with `mode = "observe"` of its own stays as it is.
    #[must_use]
    pub fn enforcing(self) -> Self {
        Self { enforces_all: true, ..self }
    }

    /// The configured services, in the order of the configuration. Scripts and unknown crawlers come last, if a
    /// rule names them.
    pub fn services(&self) -> impl Iterator<Item = Service<'_>> + Clone {
        (0..).map_while(|index| self.service(index))
    }

    /// The configured service with this name, ignoring case.
    pub fn service_named(&self, name: &str) -> Option<Service<'_>> {
        self.service(self.tables().service_named(name.as_bytes())?)
    }

    /// The documents, lists and key directories. A list appears once for each different `select`.
    pub fn sources(&self) -> impl Iterator<Item = Source<'_>> + Clone {
        (0..).map_while(|index| self.source(index))
    }

    /// The site's rules, in their order.
    pub fn rules(&self) -> impl Iterator<Item = Rule<'_>> + Clone {
        (0..).map_while(|index| self.rule(index))
    }

    /// Every pattern that names from reverse DNS are matched against. Empty if DNS is turned off.
    pub fn host_patterns(&self) -> &[HostPattern] {
        self.host_patterns_in(self.tables().policy.host_patterns)
    }

    pub(crate) fn host_patterns_in(&self, list: Span) -> &[HostPattern] {
        let tables = self.tables();
        let all = || tables.host_patterns.iter().map(|&span| HostPattern::from_bundle(tables.text(span))).collect();
        list.of(self.host_patterns.get_or_init(|| Box::new(all())))
    }

    pub(crate) fn keyring(&self) -> &Keyring {
        self.keyring.get_or_init(|| Box::new(Keyring::new(self.tables())))
    }

    /// The longest that a request may wait for DNS, in milliseconds.
    pub fn dns_wait_ms(&self) -> u32 {
        self.tables().policy.dns_wait_ms.get()
    }

    /// Whether signatures are checked. That needs a signer, and the site's own hosts in `authorities`.
    pub fn checks_signatures(&self) -> bool {
        self.tables().signers.iter().any(|signer| signer.source != records::NONE)
    }

    /// When the next source that is in force at `now` expires.
    pub fn next_expiry(&self, now: Timestamp) -> Option<Timestamp> {
        self.sources().filter_map(|source| source.expires()).filter(|&expires| now < expires).min()
    }
}

impl core::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Bundle({} bytes)", self.loaded.borrow_owner().len())
    }
}

/// Whether the text needs no escape in a header or in JSON.
pub(crate) fn is_plain(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte.is_ascii_graphic() && byte != b'"' && byte != b'\\')
}
