//! The evidence of documents and address lists: the inferences of Section 7.

use core::net::IpAddr;

use crate::verify::address::Client;
use crate::verify::bundle::ranges::Governing;
use crate::verify::bundle::records::{Completeness, CopyState};
use crate::verify::verdict::Finding;
use crate::{Prefix, Service, Timestamp};

/// What a service's document or lists say of an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Lists {
    /// The service has no document and no list.
    #[default]
    Absent,
    /// The address is listed.
    Hold,
    /// The address is not listed, but a source is missing or has expired, or the document lacks the name.
    Unavailable(Finding),
    /// The address is not listed, but the latest version of a list is held back.
    Doubted,
    /// The document says that the service does not send from there.
    Exclude(Finding),
    /// The address is not listed.
    Omit,
}

#[inline]
pub(crate) fn weigh(service: Service<'_>, client: &Client) -> Lists {
    let record = service.record;
    if !service.has_addresses() {
        return Lists::Absent;
    }
    let found = client.listable_address().map(|address| look_up(service, address, client.now)).unwrap_or_default();
    if found.confirming_source.is_some() {
        Lists::Hold
    } else if record.state == CopyState::Missing {
        Lists::Unavailable(Finding::NoDocument)
    } else if client.now.millis() >= record.expires.get() {
        Lists::Unavailable(Finding::Expired)
    } else if record.completeness == Completeness::NotInDocument {
        Lists::Unavailable(Finding::UnknownService)
    } else if record.state == CopyState::Doubted {
        Lists::Doubted
    } else {
        let is_exclusive = found.governing.is_some_and(Governing::is_exclusive);
        exclusion(record.completeness == Completeness::Document, is_exclusive).map_or(Lists::Omit, Lists::Exclude)
    }
}

/// Section 7, for an address outside the prefixes of the claimed service.
pub(crate) fn exclusion(is_exhaustive: bool, is_exclusive: bool) -> Option<Finding> {
    match (is_exhaustive, is_exclusive) {
        (true, true) => Some(Finding::ExhaustiveAndExclusive),
        (true, false) => Some(Finding::Exhaustive),
        (false, true) => Some(Finding::Exclusive),
        (false, false) => None,
    }
}

/// Whether a list of any service of the same origin holds the address.
#[inline(never)]
pub(super) fn operator_holds(service: Service<'_>, client: &Client) -> bool {
    let tables = service.bundle.tables();
    let mut lists = tables.numbers(service.record.operator_lists).filter_map(|list| tables.sources.get(list as usize));
    client.listable_address().is_some_and(|address| {
        lists.any(|list| list.is_in_force(client.now) && tables.governing(&list.addresses, address).is_some())
    })
}

/// Where an address lies in a service's sources.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) confirming_source: Option<u32>,
    pub(crate) governing: Option<Governing>,
}

#[inline]
pub(crate) fn look_up(service: Service<'_>, address: IpAddr, now: Timestamp) -> Found {
    let tables = service.bundle.tables();
    let mut found = Found::default();
    for binding in service.record.bindings.of(tables.bindings) {
        let source = tables.sources.get(binding.source.get() as usize).filter(|source| source.is_in_force(now));
        let Some(governing) = source.and_then(|source| tables.governing(&source.addresses, address)) else { continue };
        found.governing = Some(governing);
        if tables.share_a_set(governing.set_list(), binding.set_list.get()) {
            found.confirming_source = Some(binding.source.get());
            break;
        }
    }
    found
}

impl Service<'_> {
    /// The prefix by which its document, its lists or the configuration confirm an address at that time.
    pub fn listed_prefix(&self, address: IpAddr, now: Timestamp) -> Option<Prefix> {
        let address = address.to_canonical();
        let found = look_up(*self, address, now);
        found.confirming_source.and(found.governing).map(|governing| Prefix::around(address, governing.length()))
    }
}
