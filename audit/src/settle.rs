//! Makes the final decision on each claim: whether its address is trusted, and what reverse DNS says of it.
//!
//! Claims wait here in the order of the logs. So the lines after a claim help to decide on its address, and many
//! addresses are looked up at once.

use std::collections::VecDeque;
use std::net::IpAddr;

use sailcheck_core::{Bundle, Hosts, Inquiry, Outcome, Reason, Service, Source, Timestamp, VerdictKey};

use crate::dns::Dns;
use crate::judge::{Judged, Limit, Request, judge};
use crate::reading::{Claim, Claims};
use crate::trust::{Caveat, Trust};
use crate::words::{DAY, timestamp};

/// A source or a DNS answer says nothing reliable about a request that is more than this older or newer. It is the
/// longest life that the draft gives a copy (Section 5).
pub const MAX_DISTANCE: i64 = 30 * DAY;

/// The memory for claims that wait: some 40,000 of them. When it is full, the older half is settled.
const MAX_WAITING_BYTES: usize = 16 * 1024 * 1024;

pub struct Settler<'b> {
    bundle: &'b Bundle,
    pub trust: Trust,
    pub dns: Option<Dns<'b>>,
    /// Today's DNS cannot refute a request from before this time.
    too_old_for_dns: Timestamp,
    waiting: VecDeque<Claims>,
    waiting_bytes: usize,
}

/// The bundle's verdict on a claim, with all that the audit knows.
#[derive(Clone, Copy)]
pub struct Settled {
    pub key: VerdictKey,
    pub caveat: Option<Caveat>,
    /// The observed limit and the enforced limit that count it.
    pub limits: [Option<Limit>; 2],
}

/// By the index of a service: a request before this time is much older than one of its sources.
pub struct SourceDates(Vec<Timestamp>);

impl SourceDates {
    pub fn of(bundle: &Bundle) -> Self {
        let newest = bundle.services().map(|service| service.sources().filter_map(source_date).max());
        Self(newest.map(|date| date.map_or(Timestamp::EARLIEST, |date| date.plus_seconds(-MAX_DISTANCE))).collect())
    }

    pub fn are_long_after(&self, service: Service<'_>, time: Option<i64>) -> bool {
        time.is_some_and(|time| timestamp(time) < self.0[service.index()])
    }
}

/// When a source is known to have been right. An earlier date in the file proves nothing: operators forget to change it.
pub fn source_date(source: Source<'_>) -> Option<Timestamp> {
    source.received().max(source.modified())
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
        let claims = || due.iter().flat_map(Claims::iter);
        if self.trust.doubts_every_address() && claims().any(|claim| self.is_confirmed_by_dns(&claim)) {
            self.trust.note_confirmed();
        }
        let general_caveat = self.trust.doubts_every_address().then_some(Caveat::NoneConfirmed);
        claims().for_each(|claim| count(&claim, self.settle(&claim, general_caveat)));
    }

    fn settle(&self, claim: &Claim<'_>, general_caveat: Option<Caveat>) -> Settled {
        let (request, no_hosts) = (&claim.request, &Hosts::failed());
        let settled = |Judged { key, limits, .. }, caveat| Settled { key, caveat, limits };
        let as_it_is = |caveat| settled(claim.judged, caveat);
        match (self.trust.caveat(claim.client).or(general_caveat), request.address) {
            _ if claim.logged.is_some() => Settled { key: claim.judged.key, caveat: None, limits: [None; 2] },
            (Some(Caveat::Masked), Some(address)) if self.confirms_whole_network(claim, address) => as_it_is(None),
            (caveat @ Some(_), _) => settled(self.judge(&Request { address: None, ..*request }, no_hosts), caveat),
            (None, _) => match self.hosts(claim).map(|hosts| self.judge(request, hosts)) {
                Some(judged) if self.is_denied_too_late(judged, request) => as_it_is(Some(Caveat::TooOld)),
                Some(judged) => settled(judged, None),
                None => as_it_is(None),
            },
        }
    }

    /// Whether the lists hold both ends of the network that an anonymised address stands for.
    fn confirms_whole_network(&self, claim: &Claim<'_>, address: IpAddr) -> bool {
        let holds_last = |network: sailcheck_core::Prefix| {
            self.is_confirmed(self.judge(&Request { address: Some(network.last()), ..claim.request }, &Hosts::failed()))
        };
        self.is_confirmed(claim.judged) && self.trust.masked_network(address).is_some_and(holds_last)
    }

    /// What DNS has said of the address, if the claim needs that.
    fn hosts(&self, claim: &Claim<'_>) -> Option<&Hosts> {
        self.dns.as_ref().filter(|_| claim.judged.needs_dns)?.hosts(claim.request.address?)
    }

    fn is_confirmed_by_dns(&self, claim: &Claim<'_>) -> bool {
        self.hosts(claim).is_some_and(|hosts| self.is_confirmed(self.judge(&claim.request, hosts)))
    }

    /// A denial is set aside for an old request: a crawler's address of long ago may have another name today.
    fn is_denied_too_late(&self, judged: Judged, request: &Request<'_>) -> bool {
        request.time.is_some_and(|time| timestamp(time) < self.too_old_for_dns)
            && self.bundle.verdict_of(judged.key).reasons().contains(&Reason::FailedVerification)
    }

    fn is_confirmed(&self, judged: Judged) -> bool {
        self.bundle.verdict_of(judged.key).outcome() == Outcome::Confirmed
    }

    fn judge(&self, request: &Request<'_>, hosts: &Hosts) -> Judged {
        judge(&mut Inquiry::new(self.bundle, request.user_agent), request, hosts)
    }
}
