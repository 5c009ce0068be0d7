//! Finds load balancers that a log shows instead of the clients, even if the site used them only for a while.
//!
//! A balancer's address sends both crawlers' and other visitors' requests. So does a scraper that changes its
//! `User-Agent`. The difference is that the balancers together carry much of the site's traffic, for hours. A scraper
//! can do that too, but it adds to the site's traffic, while a balancer replaces that traffic.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use super::{Role, Visit};
use crate::tally::Tally;
use crate::timeline::{Intervals, Run};
use crate::words::HOUR;

/// Far more than a site has balancers, so that these are never forgotten.
const MAX_SENDERS: usize = 2000;

/// The fewest requests that count as evidence: from one address, and from all balancers together.
const FEWEST_FROM_A_BALANCER: u64 = 4;
const FEWEST_FROM_ALL: u64 = 20;

/// Time is cut into stretches of at least this many requests, so that a share of one means something.
const FEWEST_IN_A_STRETCH: u64 = 50;

/// A scanner can outnumber a small site's visitors, but not for this long.
const LONGEST_BURST: i64 = 3 * HOUR;

/// Balancers share the load. An address with this many times fewer requests than the others is a direct client.
const MOST_IMBALANCE: u64 = 20;

/// Fewer confirmed claims give no rate that could be compared.
const FEWEST_CONFIRMED: u64 = 10;

pub struct Balancers {
    /// The addresses with an open claim, from the block of their first such claim on.
    senders: Tally<IpAddr, Sender>,
    /// All requests.
    intervals: Intervals,
    /// Confirmed claims, by the start of their interval. They did not come through a balancer.
    confirmed: BTreeMap<i64, u64>,
    found: BTreeSet<IpAddr>,
}

#[derive(Default)]
struct Sender {
    open_claims: u64,
    failed_claims: u64,
    visitors: u64,
    has_other_crawler: bool,
    has_settled_claim: bool,
    /// A bit for each operator whose crawlers it named.
    operators: u64,
    /// Its requests, by the start of their interval.
    requests: BTreeMap<i64, u64>,
}

impl Sender {
    fn is_mixed(&self) -> bool {
        self.open_claims > 0
            && self.visitors > 0
            && self.open_claims + self.visitors >= FEWEST_FROM_A_BALANCER
            && !self.has_settled_claim
    }

    /// Whether its requests are like those of a whole site: mostly people's, and then several operators' crawlers.
    fn is_like_a_site(&self) -> bool {
        self.operators.count_ones() > 1 && (self.open_claims..=50 * self.open_claims).contains(&self.visitors)
    }

    /// A scraper borrows famous names. Only a site's traffic also has scripts and crawlers that nobody knows.
    fn has_every_kind(&self) -> bool {
        self.operators.count_ones() > 1 && self.has_other_crawler
    }
}

impl Default for Balancers {
    fn default() -> Self {
        let (intervals, confirmed, found) = Default::default();
        Self { senders: Tally::new(MAX_SENDERS), intervals, confirmed, found }
    }
}

impl Balancers {
    pub fn observe(&mut self, visits: &[Visit]) {
        let mut runs = Vec::new();
        for visit in visits {
            Run::note(&mut runs, visit.time, visit.requests);
            if matches!(visit.role, Role::OpenClaim { .. }) {
                self.senders.add(&visit.address, visit.requests, |_| {});
            }
        }
        runs.into_iter().for_each(|run| self.intervals.cover(run));
        for visit in visits {
            if visit.role == Role::ConfirmedClaim {
                *self.confirmed.entry(self.intervals.start_of(visit.time)).or_default() += visit.requests;
            }
            let Some(sender) = self.senders.get_mut(&visit.address) else { continue };
            *sender.requests.entry(self.intervals.start_of(visit.time)).or_default() += visit.requests;
            match visit.role {
                Role::Visitor => sender.visitors += visit.requests,
                Role::OtherCrawler => sender.has_other_crawler = true,
                Role::ConfirmedClaim | Role::AddresslessClaim => sender.has_settled_claim = true,
                Role::OpenClaim { operator, has_failed } => {
                    sender.failed_claims += if has_failed { visit.requests } else { 0 };
                    sender.open_claims += visit.requests;
                    sender.operators |= operator;
                }
            }
        }
    }

    /// Finds balancers in what was observed so far. An address stays a balancer once found, since later lines cannot
    /// change earlier ones.
    pub fn review(&mut self) {
        let stretches = stretches(&self.intervals);
        let index_of = |time: i64| stretches.partition_point(|stretch| stretch.last < time).min(stretches.len() - 1);
        let in_stretches = |sender: &Sender| {
            let mut requests = BTreeMap::<usize, u64>::new();
            for (&start, count) in &sender.requests {
                *requests.entry(index_of(start)).or_default() += count;
            }
            requests.into_iter().collect::<Vec<_>>()
        };
        let mixed = self.senders.iter().filter(|(_, sender)| sender.is_mixed());
        let mixed: Vec<_> = mixed.map(|(&address, sender)| (address, sender, in_stretches(sender))).collect();

        let nearly_all = Pool::of(mixed.iter().map(|(.., requests)| &requests[..]), &stretches, (3, 4));
        let like_a_site = mixed.iter().filter(|(_, sender, _)| sender.is_like_a_site());
        let a_third = Pool::of(like_a_site.map(|(.., requests)| &requests[..]), &stretches, (1, 3));

        let mut loads: Vec<_> = stretches.iter().map(|it| Load { requests: it.requests, ..Load::default() }).collect();
        self.intervals.runs().for_each(|run| loads[index_of(run.first)].intervals += 1);
        self.confirmed.iter().for_each(|(&start, claims)| loads[index_of(start)].confirmed += claims);
        let is_balancer = |(_, sender, requests): &&(_, &Sender, Vec<_>)| match nearly_all.has(requests) {
            true => sender.has_every_kind() || !nearly_all.came_on_top(requests, &loads),
            false => sender.is_like_a_site() && a_third.has(requests),
        };
        self.found.extend(mixed.iter().filter(is_balancer).map(|&(address, ..)| address));
    }

    pub fn has(&self, address: IpAddr) -> bool {
        self.found.contains(&address)
    }

    /// The failed claims that came through the balancers.
    pub fn failed_claims(&self) -> u64 {
        self.senders.iter().filter(|&(&address, _)| self.has(address)).map(|(_, sender)| sender.failed_claims).sum()
    }

    pub fn found(&self) -> impl Iterator<Item = IpAddr> {
        self.found.iter().copied()
    }
}

fn stretches(intervals: &Intervals) -> Vec<Run> {
    let mut stretches: Vec<Run> = Vec::new();
    for run in intervals.runs() {
        match stretches.last_mut() {
            Some(last) if last.requests < FEWEST_IN_A_STRETCH => *last = last.with(run),
            _ => stretches.push(run),
        }
    }
    if let [.., before, last] = &mut stretches[..]
        && last.requests < FEWEST_IN_A_STRETCH
    {
        *before = before.with(*last);
        stretches.pop();
    }
    stretches
}

/// The site's traffic in one stretch, or in several.
#[derive(Clone, Copy, Default)]
struct Load {
    /// The intervals that have a request. Empty ones are left out, so a gap between two logs does not lower the rate.
    intervals: u64,
    requests: u64,
    confirmed: u64,
}

impl Load {
    fn with(self, other: Self) -> Self {
        Self {
            intervals: self.intervals + other.intervals,
            requests: self.requests + other.requests,
            confirmed: self.confirmed + other.confirmed,
        }
    }
}

/// Some addresses that may be balancers, taken together.
struct Pool<'s> {
    stretches: &'s [Run],
    /// For each stretch in which the pool has its share of the traffic: the requests from a typical member, weighted by
    /// requests.
    typical: Vec<Option<u64>>,
}

impl<'s> Pool<'s> {
    /// Each member is its requests by stretch. `share` is the least part of a stretch's requests, as a fraction.
    fn of<'m>(members: impl Iterator<Item = &'m [(usize, u64)]>, stretches: &'s [Run], share: (u64, u64)) -> Self {
        let mut sums = vec![(0, 0); stretches.len()];
        for &(index, requests) in members.flatten() {
            sums[index].0 += requests;
            sums[index].1 += u128::from(requests).pow(2);
        }
        let typical = sums.into_iter().zip(stretches).map(|((sum, squares), stretch)| {
            let is_enough = sum >= FEWEST_FROM_ALL && sum * share.1 >= stretch.requests * share.0;
            is_enough.then(|| (squares / u128::from(sum)) as u64)
        });
        Self { stretches, typical: typical.collect() }
    }

    /// Whether a member's time had twice the site's usual traffic, and still half its usual confirmed claims.
    fn came_on_top(&self, member: &[(usize, u64)], loads: &[Load]) -> bool {
        let pooled = member.iter().filter(|&&(index, _)| self.typical[index].is_some());
        let during = pooled.map(|&(index, _)| loads[index]).fold(Load::default(), Load::with);
        let others = loads.iter().zip(&self.typical).filter(|(_, typical)| typical.is_none());
        let usual = others.map(|(&load, _)| load).fold(Load::default(), Load::with);
        during.confirmed.min(usual.confirmed) >= FEWEST_CONFIRMED
            && during.requests * usual.intervals >= 2 * usual.requests * during.intervals
            && 2 * during.confirmed * usual.intervals >= usual.confirmed * during.intervals
    }

    /// Whether a member sent most of its requests as a full part of the pool, and not in one burst.
    fn has(&self, member: &[(usize, u64)]) -> bool {
        let is_full_part = |&&(index, requests): &&(usize, u64)| {
            self.typical[index].is_some_and(|typical| requests * MOST_IMBALANCE >= typical)
        };
        let pooled: Vec<_> = member.iter().filter(is_full_part).copied().collect();
        let sum = |part: &[(usize, u64)]| part.iter().map(|(_, requests)| requests).sum::<u64>();
        let (Some(&(first, _)), Some(&(last, _))) = (pooled.first(), pooled.last()) else { return false };
        // Traffic at the start or the end of the logs may have lasted for any length of time.
        let is_lasting = first == 0
            || last + 1 == self.stretches.len()
            || self.stretches[last].first - self.stretches[first].last >= LONGEST_BURST;
        is_lasting && sum(&pooled) * 2 >= sum(member)
    }
}
