//! Which configured services a `User-Agent` claims (Section 6).

mod chunks;
pub(crate) mod names;
pub(crate) mod sieve;
pub(crate) mod syntax;
mod unknown;

use alloc::vec::Vec;
use core::ops::Range;

use tinyvec::TinyVec;

use super::bundle::records::{NONE, Tables};
use super::decision::Judgement;
use crate::{Bundle, Service};
use syntax::Word;

/// Claims that need no allocation. Real headers make three at most.
const INLINE_CLAIMS: usize = 3;

/// What a request claims.
#[derive(Clone, Debug, Default)]
pub(crate) struct Claims {
    /// One for each service, in the order in which they first appear.
    pub(crate) list: TinyVec<[Claim; INLINE_CLAIMS]>,
    pub(crate) has_exempt_token: bool,
    /// Whether any claim is more than a mention.
    pub(crate) has_plain_claim: bool,
    /// For each service, its index in `list`, unless it is among the first few. A header with every name needs no search.
    later_indexes: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Claim {
    pub(crate) service: u32,
    pub(crate) kind: ClaimKind,
    /// Where the name first stands in `User-Agent`.
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) judgement: Judgement,
}

/// How a request makes a claim. A kind that stands earlier says more about the sender.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ClaimKind {
    /// `User-Agent` has the name.
    #[default]
    Name,
    /// The service's signer has signed the request.
    Signature,
    /// The same for a hosted browser, whose signature names the platform and not its customer.
    PlatformSignature,
    /// `Signature-Agent` names the service's signer, and no valid signature proves that.
    Agent,
    /// `User-Agent` is a script's or an unknown crawler's.
    Generic,
    /// `User-Agent` only compares itself with the name, as in `like Googlebot`.
    Mention,
}

impl Claims {
    /// Finds the claims in a header, in one pass. They replace the claims of the last request.
    #[inline]
    pub(crate) fn read(&mut self, tables: &Tables<'_>, user_agent: &[u8]) {
        self.list.clear();
        self.later_indexes.clear();
        (self.has_exempt_token, self.has_plain_claim) = (false, false);
        let mut read_to = 0;
        let mut word = Word::default();
        sieve::scan(tables, user_agent, |at| {
            if at >= read_to {
                read_to = self.read_token(tables, user_agent, at, &mut word);
            }
        });
        if tables.policy.empty_user_agent != NONE || tables.policy.unknown_crawler != NONE {
            self.read_nameless(tables, user_agent);
        }
    }

    /// Reads the token around an offset and returns its end. `word` is the last word that was read whole.
    #[inline(never)]
    fn read_token(&mut self, tables: &Tables<'_>, header: &[u8], at: usize, word: &mut Word) -> usize {
        let run = syntax::run_around(header, at);
        let token = run.start..syntax::url_start(header, run.end).unwrap_or(run.end);
        let text = header.get(token.clone()).unwrap_or_default();
        let named = match tables.service_named(text) {
            Some(service) => Some((service, token.clone())),
            None => name_within(tables, header, token.clone()),
        };
        let is_exempt = !tables.exempt_token_slots.is_empty() && tables.is_exempt_token(text);
        if (named.is_some() || is_exempt) && word.keeps(header, token.clone()) {
            self.has_exempt_token |= is_exempt;
            if let Some((service, span)) = named {
                let is_generic = tables.services.get(service as usize).is_some_and(|record| record.origin.is_empty());
                let kind = match (syntax::introduces_mention(header.get(..token.start).unwrap_or_default()), is_generic)
                {
                    (false, false) => ClaimKind::Name,
                    (false, true) => ClaimKind::Generic,
                    (true, false) => ClaimKind::Mention,
                    (true, true) => return run.end,
                };
                self.add(service, kind, span);
            }
        }
        run.end
    }

    /// The claims of a header that is empty, or that calls itself a crawler without a name that we know.
    #[inline(never)]
    fn read_nameless(&mut self, tables: &Tables<'_>, header: &[u8]) {
        let (service, span) = if header.trim_ascii().is_empty() {
            (tables.policy.empty_user_agent.get(), Some(0..0))
        } else if tables.policy.unknown_crawler == NONE || self.list.iter().any(|claim| claim.kind == ClaimKind::Name) {
            return;
        } else {
            (tables.policy.unknown_crawler.get(), unknown::crawler_token(header))
        };
        if let Some(span) = span.filter(|_| service != NONE) {
            self.add(service, ClaimKind::Generic, span);
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, service: u32, kind: ClaimKind, span: Range<usize>) {
        let claim = Claim { service, kind, start: span.start as u32, end: span.end as u32, ..Claim::default() };
        self.has_plain_claim |= kind != ClaimKind::Mention;
        match &mut self.list {
            TinyVec::Inline(list) if list.is_empty() => list.push(claim),
            _ => self.add_another(claim),
        }
    }

    #[inline(never)]
    fn add_another(&mut self, claim @ Claim { service, kind, .. }: Claim) {
        let early = self.list.iter().take(INLINE_CLAIMS).position(|earlier| earlier.service == service);
        let index = early.or_else(|| Some((*self.later_indexes.get(service as usize)?)? as usize));
        if let Some(earlier) = index.and_then(|index| self.list.get_mut(index)) {
            earlier.kind = earlier.kind.min(kind);
            return;
        }
        if self.list.len() >= INLINE_CLAIMS {
            self.index_next_claim(service as usize);
        }
        self.list.push(claim);
    }

    #[inline]
    pub(crate) fn get<'b>(&mut self, bundle: &'b Bundle, index: u32) -> Option<(&mut Claim, Service<'b>)> {
        let claim = self.list.get_mut(index as usize)?;
        let service = bundle.service(claim.service)?;
        Some((claim, service))
    }

    /// A script or an unknown crawler counts only if the request makes no other claim, mentions aside.
    #[inline(never)]
    pub(crate) fn drop_generic_beside_others(&mut self) {
        if self.list.iter().any(|claim| claim.kind < ClaimKind::Generic) {
            self.list.retain(|claim| claim.kind != ClaimKind::Generic);
        }
    }

    #[cold]
    fn index_next_claim(&mut self, service: usize) {
        self.later_indexes.resize(self.later_indexes.len().max(service + 1), None);
        self.later_indexes[service] = Some(self.list.len() as u32);
    }
}

/// The service that a token names without the punctuation at its ends, or else as one of a family of tokens.
#[inline(never)]
fn name_within(tables: &Tables<'_>, header: &[u8], token: Range<usize>) -> Option<(u32, Range<usize>)> {
    let trimmed = syntax::trim_punctuation(header, token.clone());
    let text = header.get(trimmed.clone())?;
    if let Some(service) = (trimmed != token).then(|| tables.service_named(text)).flatten() {
        return Some((service, trimmed));
    }
    let hyphens = text.iter().enumerate().take(usize::from(tables.policy.longest_family) + 1);
    hyphens.rev().filter(|&(_, &byte)| byte == b'-').find_map(|(length, _)| {
        let service = tables.service_named(&text[..length])?;
        tables.services.get(service as usize)?.family.then_some((service, trimmed.start..trimmed.start + length))
    })
}

/// Multiplicative hashing with the golden ratio. Only the upper half of the result is well mixed.
#[inline]
fn mix(bytes: u64) -> u64 {
    (bytes ^ bytes >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
