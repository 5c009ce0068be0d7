//! Gives each claim its last word: whether its address is trusted, and what reverse DNS says of it.
//!
//! Claims wait here in the order of the logs. So the lines after a claim help to decide on its address, and many
//! addresses are looked up at once.

use std::collections::VecDeque;
use std::net::IpAddr;

use sailcheck_core::{Bundle, Hosts, Inquiry, Outcome, Reason, Timestamp, VerdictKey};

use crate::dns::Dns;
use crate::judge::{Request, judge};
use crate::reading::{Claim, Claims};
use crate::trust::{Caveat, Trust};
use crate::words::{DAY, timestamp};

/// How far a request may lie from the date of a source or of a lookup, for that to speak for its time. It is the
/// longest life that the draft gives a copy (Section 5).
pub const MAX_DISTANCE: i64 = 30 * DAY;

/// The memory for claims that wait: some 40,000 of them. When it is full, the older half is settled.
const MAX_WAITING_BYTES: usize = 16 * 1024 * 1024;

pub struct Settler<'b> {
    bundle: &'b Bundle,
    pub trust: Trust,
    pub dns: Option<Dns<'b>>,
    /// Today's DNS cannot call a request before this false.
    too_old_for_dns: Timestamp,
    waiting: VecDeque<Claims>,
    waiting_bytes: usize,
}

/// The bundle's verdict on a claim, with all that the audit knows.
#[derive(Clone, Copy)]
pub struct Settled {
    pub key: VerdictKey,
    pub caveat: Option<Caveat>,
}

impl<'b> Settler<'b> {
    pub fn new(bundle: &'b Bundle, dns: Option<Dns<'b>>, now: Timestamp) -> Self {
        let too_old_for_dns = now.plus_seconds(-MAX_DISTANCE);
        Self { bundle, trust: Trust::default(), dns, too_old_for_dns, waiting: VecDeque::new(), waiting_bytes: 0 }
    }

    /// Passes each claim on to `count`, now or later.
    pub fn add(&mut self, claims: Claims, count: impl FnMut(&Claim<'_>, Settled)) {
        self.waiting_bytes += size_of::<Claims>() + claims.size();
        self.waiting.push_back(claims);
        if self.waiting_bytes > MAX_WAITING_BYTES {
            self.settle_oldest(self.waiting.len().div_ceil(2), count);
        }
    }

    pub fn finish(&mut self, count: impl FnMut(&Claim<'_>, Settled)) {
        self.settle_oldest(self.waiting.len(), count);
    }

    fn settle_oldest(&mut self, blocks: usize, mut count: impl FnMut(&Claim<'_>, Settled)) {
        self.trust.review();
        let due: Vec<_> = self.waiting.drain(..blocks).collect();
        self.waiting_bytes -= due.iter().map(|claims| size_of::<Claims>() + claims.size()).sum::<usize>();
        if let Some(dns) = &mut self.dns {
            let claims = due.iter().flat_map(Claims::iter);
            let open = claims.filter(|claim| claim.judged.needs_dns && claim.logged.is_none());
            let trusted = open.filter(|claim| self.trust.caveat(claim.client).is_none());
            dns.look_up(trusted.filter_map(|claim| claim.request.address));
        }
        due.iter().flat_map(Claims::iter).for_each(|claim| count(&claim, self.settle(&claim)));
    }

    fn settle(&self, claim: &Claim<'_>) -> Settled {
        let as_it_is = Settled { key: claim.judged.key, caveat: None };
        match (self.trust.caveat(claim.client), claim.request.address) {
            _ if claim.logged.is_some() => as_it_is,
            (Some(Caveat::Masked), Some(address)) if self.confirms_whole_network(claim, address) => as_it_is,
            (caveat @ Some(_), _) => Settled { key: self.judge_from(None, claim, &Hosts::failed()), caveat },
            (None, Some(address)) if claim.judged.needs_dns => self.with_dns(claim, address).unwrap_or(as_it_is),
            (None, _) => as_it_is,
        }
    }

    /// Whether the lists hold both ends of the network that an anonymised address stands for.
    fn confirms_whole_network(&self, claim: &Claim<'_>, address: IpAddr) -> bool {
        let is_confirmed = |key| self.bundle.verdict_of(key).outcome() == Outcome::Confirmed;
        let holds_last = |network: sailcheck_core::Prefix| {
            is_confirmed(self.judge_from(Some(network.last()), claim, &Hosts::failed()))
        };
        is_confirmed(claim.judged.key) && self.trust.masked_network(address).is_some_and(holds_last)
    }

    /// A denial is set aside for an old request: a crawler's address of long ago may have another name today.
    fn with_dns(&self, claim: &Claim<'_>, address: IpAddr) -> Option<Settled> {
        let key = self.judge_from(Some(address), claim, self.dns.as_ref()?.hosts(address)?);
        let is_old = claim.request.time.is_some_and(|time| timestamp(time) < self.too_old_for_dns);
        Some(if is_old && self.bundle.verdict_of(key).reasons().contains(&Reason::FailedVerification) {
            Settled { key: claim.judged.key, caveat: Some(Caveat::TooOld) }
        } else {
            Settled { key, caveat: None }
        })
    }

    fn judge_from(&self, address: Option<IpAddr>, claim: &Claim<'_>, hosts: &Hosts) -> VerdictKey {
        let request = Request { address, ..claim.request };
        judge(Inquiry::new(self.bundle, request.user_agent), &request, hosts).key
    }
}
