//! Decides whether the address in a log line is really the client's. That is decided once for each claim, before the
//! claim is counted, so that all figures in the report agree.
//!
//! The core knows private addresses, the well-known CDNs and the site's `proxies`. This module finds what only the
//! whole log shows: that the addresses are anonymised, or belong to a load balancer.

mod balancers;
mod failures;
mod masking;
mod signs;

use std::net::IpAddr;

use sailcheck_core::Prefix;

use crate::client::{Client, masked_length};
use balancers::Balancers;
pub use failures::CLAIMS_WITH_A_GENUINE_ONE;
use failures::Failures;
use masking::Masking;
pub use signs::{Addresses, Cdns, Sample, Sign};

/// Why a claim's address is weaker evidence than the bundle assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    /// The request is much older than the lists or the DNS answers.
    TooOld,
    Balancer,
    /// No claim in the logs is confirmed, which suggests a proxy that shows no other sign.
    NoneConfirmed,
    Masked,
    HostName,
}

/// Consecutive requests of one kind from one address, within one minute.
pub struct Visit {
    pub address: IpAddr,
    /// The time of the first request, or zero if the log has no time.
    pub time: i64,
    pub requests: u64,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A request that names no crawler.
    Visitor,
    /// A crawler that is not configured.
    OtherCrawler,
    /// A claim that no list confirms, and that the address may count against. One bit stands for its operator.
    /// It has failed if it is recent, and a list could have confirmed it.
    OpenClaim {
        operator: u64,
        has_failed: bool,
    },
    ConfirmedClaim,
    /// A claim whose address the core does not trust.
    AddresslessClaim,
}

#[derive(Default)]
pub struct Trust {
    masking: Masking,
    balancers: Balancers,
    failures: Failures,
    pub addresses: Addresses,
}

impl Trust {
    /// Observes one block. The caller must not apply the time and service filters to the visits.
    pub fn observe(&mut self, visits: &[Visit], samples: &[Sample]) {
        self.masking.observe(visits.iter().map(|visit| visit.address));
        self.balancers.observe(visits);
        self.failures.observe(visits);
        samples.iter().for_each(|sample| self.addresses.add(sample));
    }

    /// Brings [`Self::caveat`] up to date with all that was observed.
    pub fn review(&mut self) {
        self.masking.review();
        self.balancers.review();
    }

    /// `None` for an address that is taken as the client's, and for one that the core will not trust anyway.
    pub fn caveat(&self, client: Client) -> Option<Caveat> {
        match client {
            Client::HostName => Some(Caveat::HostName),
            Client::CrossedOut => Some(Caveat::Masked),
            Client::Address(address) if self.masked_network(address).is_some() => Some(Caveat::Masked),
            Client::Address(address) => self.balancers.has(address).then_some(Caveat::Balancer),
            Client::Missing => None,
        }
    }

    /// Whether so many claims have failed, with none confirmed, that no address can be taken as a client's. The claims
    /// behind a known balancer are no sign of that.
    pub fn doubts_every_address(&self) -> bool {
        !self.is_masked() && self.failures.are_suspect(|| self.balancers.failed_claims())
    }

    /// Records that reverse DNS has confirmed a claim.
    pub fn note_confirmed(&mut self) {
        self.failures.has_confirmed_claim = true;
    }

    /// The network that an anonymised address stands for.
    pub fn masked_network(&self, address: IpAddr) -> Option<Prefix> {
        masked_length(address).filter(|_| self.is_masked()).map(|length| Prefix::around(address, length))
    }

    pub fn is_masked(&self) -> bool {
        self.masking.is_found
    }

    pub fn balancers(&self) -> impl Iterator<Item = IpAddr> {
        self.balancers.found()
    }
}
