//! A configured service, as a view into its bundle.

use core::fmt;

use super::records::{Completeness, ServiceRecord};
use crate::{Bundle, HostPattern, Source};

/// A configured pair of origin and service name (Section 6). Base policy on both together.
#[derive(Clone, Copy)]
pub struct Service<'b> {
    pub(crate) index: u32,
    pub(crate) record: &'b ServiceRecord,
    pub(crate) bundle: &'b Bundle,
}

impl Bundle {
    #[inline]
    pub(crate) fn service(&self, index: u32) -> Option<Service<'_>> {
        Some(Service { index, record: self.tables().services.get(index as usize)?, bundle: self })
    }
}

impl<'b> Service<'b> {
    /// Its index among [`Bundle::services`].
    pub fn index(&self) -> usize {
        self.index as usize
    }

    /// The origin of its publisher, such as `https://example.com`. Empty if it [is generic](Self::is_generic).
    pub fn origin(&self) -> &'b str {
        self.bundle.tables().text(self.record.origin)
    }

    /// Its name, as the configuration spells it.
    pub fn name(&self) -> &'b str {
        self.bundle.tables().text(self.record.name)
    }

    /// The category that the configuration gives it.
    pub fn category(&self) -> Option<&'b str> {
        Some(self.bundle.tables().text(self.record.category)).filter(|category| !category.is_empty())
    }

    /// Whether it stands for a script or an unknown crawler. Those have no operator.
    pub fn is_generic(&self) -> bool {
        self.record.origin.is_empty()
    }

    /// Whether it is in enforce mode.
    pub fn is_enforced(&self) -> bool {
        self.record.enforce || self.bundle.enforces_all
    }

    /// Whether its operator or the site asserts that it sends only from its prefixes.
    pub fn is_exhaustive(&self) -> bool {
        matches!(self.record.completeness, Completeness::Document | Completeness::Lists)
    }

    /// Whether a claim is refuted when neither the service's lists nor reverse DNS confirm it.
    pub fn has_complete_evidence(&self) -> bool {
        matches!(self.record.completeness, Completeness::ListsAndDns | Completeness::Lists)
    }

    /// Whether the operator's customers can send from the same addresses or sign with the same keys.
    pub fn is_shared(&self) -> bool {
        self.record.shared
    }

    /// Whether nothing can confirm or refute it.
    pub fn is_name_only(&self) -> bool {
        !self.has_addresses() && self.record.host_patterns.is_empty() && !self.record.has_keys
    }

    /// The patterns of its hosts in reverse DNS.
    pub fn hosts(&self) -> &'b [HostPattern] {
        self.bundle.host_patterns_in(self.record.host_patterns)
    }

    /// Its document, or its lists.
    pub fn sources(&self) -> impl Iterator<Item = Source<'b>> + use<'b> {
        let bundle = self.bundle;
        self.record
            .bindings
            .of(bundle.tables().bindings)
            .iter()
            .filter_map(|binding| bundle.source(binding.source.get()))
    }

    /// Whether it has a document, a list or prefixes.
    pub(crate) fn has_addresses(&self) -> bool {
        !self.record.bindings.is_empty()
    }

    pub(crate) fn is_signed_for_by(&self, signer: u32) -> bool {
        self.bundle.tables().numbers(self.record.signers).any(|own| own == signer)
    }
}

impl fmt::Debug for Service<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Service").field(&self.origin()).field(&self.name()).finish()
    }
}
