//! A request's address, and what it says of the sender.

use core::net::IpAddr;

use crate::{Bundle, Timestamp};

/// Who an address belongs to. If several of these apply, the bundle stores the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClientKind {
    /// The sender's own, as far as we know.
    Public = 0,
    /// A well-known CDN's. A list can still confirm it.
    Cdn = 1,
    /// It is missing, or not public.
    Private = 2,
    /// One of the site's `proxies`.
    Proxy = 3,
}

/// A request's address and time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Client {
    pub(crate) address: Option<IpAddr>,
    pub(crate) kind: ClientKind,
    /// Whether it may be a proxy's after all, because a list of the site's proxies is missing or has expired.
    pub(crate) is_in_doubt: bool,
    pub(crate) now: Timestamp,
}

impl Client {
    #[inline]
    pub(crate) fn new(bundle: &Bundle, address: Option<IpAddr>, now: Timestamp) -> Self {
        let (tables, address) = (bundle.tables(), address.map(|address| address.to_canonical()));
        let kind = match address.and_then(|address| tables.value_at(&tables.policy.client_kinds, address)) {
            Some(0) => ClientKind::Public,
            Some(1) => ClientKind::Cdn,
            Some(3) => ClientKind::Proxy,
            _ => ClientKind::Private,
        };
        Self { address, kind, is_in_doubt: now.millis() >= tables.policy.proxies_known_until.get(), now }
    }

    /// The address, if a crawler's list could hold it.
    pub(crate) fn listable_address(&self) -> Option<IpAddr> {
        self.address.filter(|_| matches!(self.kind, ClientKind::Public | ClientKind::Cdn))
    }

    /// The address, unless it is known to be a proxy's. A private one can be a client in the site's own network.
    pub(crate) fn own_address(&self) -> Option<IpAddr> {
        self.address.filter(|_| matches!(self.kind, ClientKind::Public | ClientKind::Private))
    }
}

impl Bundle {
    /// Whether no claim from the address is ever refuted: it is not public, or is a CDN's or the site's proxy.
    pub fn takes_for_proxy(&self, address: IpAddr) -> bool {
        Client::new(self, Some(address), Timestamp::EARLIEST).kind != ClientKind::Public
    }
}
