//! All that the tallies need of one block. It depends on no other block, so any thread can make it.

use std::hash::BuildHasher;
use std::net::IpAddr;
use std::ops::Range;

use foldhash::fast::{FixedState, RandomState};
use indexmap::IndexMap;
use sailcheck_core::{Bundle, Hosts, Outcome, Reason};

use super::blocks;
use super::claims::{Claim, Claims};
use crate::client::Client;
use crate::counts::Traffic;
use crate::filter::Filter;
use crate::formats::{self, Context, Entry, Format, Parser, Unreadable};
use crate::headers::{Classifier, Header, Headers, Kind};
use crate::judge::{Judged, Request, is_generic, is_mere_mention, judge};
use crate::referrers::Referrers;
use crate::settings::Settings;
use crate::settle::SourceDates;
use crate::timeline::Run;
use crate::trust::{Cdns, Role, Sample, Visit};
use crate::words::MINUTE;

/// Of each block, and of each log.
pub const SKIPS_KEPT: usize = 5;
const SKIPPED_BYTES_KEPT: usize = 300;

const USUAL_LINE_LENGTH: usize = 200;

/// A full block has one address in this many looked at for signs of a proxy. A prime keeps out of step with a cycle.
const SAMPLE_STEP: u64 = 61;

#[derive(Default)]
pub struct Digest {
    /// With the empty lines and the comments.
    pub numbered_lines: u64,
    /// The requests that the filter keeps.
    pub traffic: Traffic,
    /// The other requests, and those among them that lack the time or the host by which it filters.
    pub filtered: u64,
    pub without_time: u64,
    pub without_host: u64,
    pub formats: Vec<Format>,
    pub user_agent_absent: u64,
    pub user_agent_empty: u64,
    pub caddy_without_address: u64,
    pub has_referrers: bool,
    /// Lines that repeat the request of another.
    pub repeats: u64,
    /// Skipped lines by their reason, and the first few.
    pub reasons: IndexMap<Unreadable, u64, RandomState>,
    pub skips: Vec<Skip>,
    pub times: Vec<Run>,
    /// They show whether addresses can be trusted. Only the filter's host leaves anything out of them.
    pub visits: Vec<Visit>,
    /// They describe the addresses in a warning, so they cover only the filter's host and time.
    pub samples: Vec<Sample>,
    /// Each distinct header, in the order of the log.
    pub user_agents: Vec<UserAgent>,
    header_texts: Vec<u8>,
    pub claims: Claims,
    pub visitors: Vec<Visitor>,
    /// For each visit that an operator's product sent, that operator's index among the referrers.
    pub referred: Vec<usize>,
    /// What the block leaves for the next.
    pub context: Context,
}

pub struct Skip {
    pub line: u64,
    pub reason: Unreadable,
    pub start: String,
}

pub struct UserAgent {
    /// Where it stands in the digest's `header_texts`.
    text: Range<usize>,
    pub kind: Kind,
    /// Its requests that count for no pinned service.
    pub unclaimed: Traffic,
}

/// Consecutive requests that name no crawler, with one address and one header.
pub struct Visitor {
    pub address: IpAddr,
    /// An index in [`Digest::user_agents`].
    pub user_agent: usize,
    pub traffic: Traffic,
}

impl Digest {
    pub fn text_of(&self, user_agent: &UserAgent) -> &[u8] {
        &self.header_texts[user_agent.text.clone()]
    }

    #[inline]
    fn note_format(&mut self, entry: &Entry<'_>) {
        if !self.formats.contains(&entry.format) {
            self.formats.push(entry.format);
        }
        self.has_referrers |= !entry.referrer.is_empty();
        self.user_agent_absent += u64::from(entry.user_agent.is_none());
        self.user_agent_empty += u64::from(entry.user_agent.as_ref().is_some_and(|header| header.is_empty()));
        self.caddy_without_address += u64::from(entry.is_caddy_without_address());
    }

    #[inline]
    fn note_visit(&mut self, address: IpAddr, time: i64, role: Role) {
        match self.visits.last_mut() {
            Some(last) if last.address == address && last.role == role && last.time / MINUTE == time / MINUTE => {
                last.requests += 1;
            }
            _ => self.visits.push(Visit { address, time, requests: 1, role }),
        }
    }

    #[inline]
    fn note_visitor(&mut self, address: IpAddr, user_agent: usize, traffic: Traffic) {
        match self.visitors.last_mut() {
            Some(last) if last.address == address && last.user_agent == user_agent => last.traffic += traffic,
            _ => self.visitors.push(Visitor { address, user_agent, traffic }),
        }
    }

    pub fn skip(&mut self, line: &[u8], reason: Unreadable) {
        *self.reasons.entry(reason).or_default() += 1;
        if self.skips.len() < SKIPS_KEPT {
            let start = String::from_utf8_lossy(line.get(..SKIPPED_BYTES_KEPT).unwrap_or(line)).into_owned();
            self.skips.push(Skip { line: self.numbered_lines, reason, start });
        }
    }
}

pub struct Digester<'a> {
    bundle: &'a Bundle,
    parser: Parser<'a>,
    trusted_hops: usize,
    filter: &'a Filter,
    has_robots: bool,
    source_dates: SourceDates,
    cdns: Cdns,
    pub classifier: Classifier<'a>,
    pub referrers: Referrers,
}

impl<'a> Digester<'a> {
    pub fn new(bundle: &'a Bundle, settings: &'a Settings) -> Self {
        Self {
            bundle,
            parser: Parser::new(&settings.layout),
            trusted_hops: settings.trusted_hops,
            has_robots: settings.has_robots(bundle),
            source_dates: SourceDates::of(bundle),
            cdns: Cdns::new(),
            classifier: Classifier::new(bundle, settings),
            referrers: Referrers::new(),
            filter: &settings.filter,
        }
    }

    pub fn digest(&self, block: &[u8], mut context: Context, headers: &mut Headers<'a>) -> Digest {
        headers.start_block(&self.classifier);
        let lines = block.len() / USUAL_LINE_LENGTH;
        let mut digest =
            Digest { visits: Vec::with_capacity(lines), visitors: Vec::with_capacity(lines), ..Digest::default() };
        let may_have_codes = formats::has_codes(block);
        let sample_step = if block.len() > blocks::BLOCK_SIZE / 2 { SAMPLE_STEP } else { 1 };
        for line in blocks::lines(block) {
            digest.numbered_lines += 1;
            let add = |entry: &Entry<'_>| self.add(&mut digest, entry, headers, sample_step);
            match self.parser.parse(&mut context, line, may_have_codes, add) {
                Ok(()) => {}
                Err(Unreadable::Subrequest) => digest.repeats += 1,
                Err(reason) => digest.skip(line, reason),
            }
        }
        Digest { context, ..digest }
    }

    #[inline]
    fn add(&self, digest: &mut Digest, entry: &Entry<'_>, headers: &mut Headers<'a>, sample_step: u64) {
        digest.note_format(entry);
        if self.filter.host.is_some() && !self.filter.keeps_host(entry.host()) {
            digest.filtered += 1;
            digest.without_host += u64::from(entry.host().is_empty());
            return;
        }
        let block = headers.block;
        let header = headers.get(entry.user_agent.as_deref(), &self.classifier);
        let client = entry.read_client(self.trusted_hops);
        let is_claim = entry.verdict.as_ref().map_or(header.claims.is_some(), |verdict| verdict.service.is_some());
        let is_judged = is_claim || (self.has_robots && header.kind.is_crawler());
        let role = if is_judged { self.add_claim(digest, entry, header, client) } else { None };
        let role = role.unwrap_or_else(|| {
            if self.count_if_kept(digest, entry, !header.is_filtered) {
                self.add_unclaimed(digest, entry, header, block, client);
            }
            if header.kind.is_crawler() { Role::OtherCrawler } else { Role::Visitor }
        });

        // The server that wrote a verdict has already decided on the address.
        if entry.verdict.is_none() {
            if let Client::Address(address) = client {
                digest.note_visit(address, entry.time.unwrap_or(0), role);
            }
            match digest.samples.last_mut() {
                _ if !self.filter.keeps_time(entry.time) => {}
                Some(sample) if sample.weight < sample_step => sample.weight += 1,
                _ => digest.samples.push(Sample::of(entry, self.trusted_hops, &self.cdns)),
            }
        }
    }

    /// Gives whether the filter keeps the request. `is_wanted` says whether it keeps its crawler.
    #[inline(always)]
    fn count_if_kept(&self, digest: &mut Digest, entry: &Entry<'_>, is_wanted: bool) -> bool {
        if !is_wanted || !self.filter.keeps_time(entry.time) {
            digest.filtered += 1;
            digest.without_time += u64::from(entry.time.is_none() && self.filter.has_times());
            return false;
        }
        digest.traffic += Traffic::one(entry.bytes);
        if let Some(time) = entry.time {
            Run::note(&mut digest.times, time, 1);
        }
        true
    }

    /// `None` for a request that claims no configured name. It is left to be counted by its header.
    #[inline(never)]
    fn add_claim(&self, digest: &mut Digest, entry: &Entry<'_>, header: &Header<'a>, client: Client) -> Option<Role> {
        let claim = Self::claim(entry, header, client);
        let name = self.claimed_name(&claim);
        let is_kept = match name {
            Some(name) => self.count_if_kept(digest, entry, self.filter.keeps_service(Some(name))),
            None => !header.is_filtered && self.filter.keeps_time(entry.time),
        };
        if is_kept {
            digest.claims.push(&claim);
        }
        name.map(|_| self.role(&claim))
    }

    #[inline]
    fn add_unclaimed(
        &self,
        digest: &mut Digest,
        entry: &Entry<'_>,
        header: &mut Header<'a>,
        block: u64,
        client: Client,
    ) {
        let (kind, traffic) = (header.kind, Traffic::one(entry.bytes));
        let index = header.index_in(block, || {
            let start = digest.header_texts.len();
            digest.header_texts.extend_from_slice(entry.user_agent.as_deref().unwrap_or_default());
            digest.user_agents.push(UserAgent {
                text: start..digest.header_texts.len(),
                kind,
                unclaimed: Traffic::default(),
            });
            digest.user_agents.len() - 1
        });
        digest.user_agents[index].unclaimed += traffic;
        if kind.is_crawler() {
            return;
        }
        if let Client::Address(address) = client {
            digest.note_visitor(address, index, traffic);
        }
        // A browser sends its referrer again after a redirect, and the visit counts there.
        if !matches!(entry.status, Some(301..=303 | 307 | 308))
            && let Some(operator) = self.referrers.sender(&entry.referrer, entry.path())
        {
            digest.referred.push(operator);
        }
    }

    fn claim<'e>(entry: &'e Entry<'_>, header: &'e Header<'a>, client: Client) -> Claim<'e> {
        let request = Request {
            user_agent: entry.user_agent.as_deref().unwrap_or_default(),
            host: entry.host(),
            target: entry.path(),
            address: client.address(),
            time: entry.time,
            status: entry.status,
            bytes: entry.bytes,
        };
        let judged = match header.claims.as_deref() {
            Some(claims) => judge(&mut claims.clone(), &request, &Hosts::failed()),
            None => Judged::default(),
        };
        let (kind, name) = (header.kind, header.name.as_bytes());
        Claim { request, client, kind, name, judged, logged: entry.verdict.as_deref() }
    }

    /// `None` for a script, an unknown crawler, and a mere mention such as `Reader/1.0 (like ExampleBot)`.
    fn claimed_name<'c>(&'c self, claim: &Claim<'c>) -> Option<&'c str> {
        if let Some(logged) = claim.logged {
            let is_generic = is_generic(logged.origin.as_deref(), logged.category.as_deref());
            let is_claim = !is_generic && !is_mere_mention(logged.is_mention, logged.outcome);
            return logged.service.as_deref().filter(|_| is_claim);
        }
        let verdict = self.bundle.verdict_of(claim.judged.key);
        let service = verdict.service().filter(|service| !service.is_generic())?;
        Some(service.name()).filter(|_| !is_mere_mention(verdict.is_mention(), verdict.outcome()))
    }

    fn role(&self, claim: &Claim<'_>) -> Role {
        let verdict = self.bundle.verdict_of(claim.judged.key);
        let (outcome, reasons) = (verdict.outcome(), verdict.reasons());
        match verdict.service() {
            _ if outcome == Outcome::Confirmed => Role::ConfirmedClaim,
            Some(service) if !reasons.contains(&Reason::NoAddress) => Role::OpenClaim {
                operator: 1 << (FixedState::default().hash_one(service.origin()) % 64),
                has_failed: matches!(outcome, Outcome::Refuted | Outcome::Unconfirmed)
                    && !reasons.contains(&Reason::NameOnly)
                    && !self.source_dates.are_long_after(service, claim.request.time),
            },
            _ => Role::AddresslessClaim,
        }
    }
}
