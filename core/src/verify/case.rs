//! The steps from a request's claims to its verdict. Each step runs once, as soon as its facts are known.

use alloc::{boxed::Box, vec::Vec};

use super::address::Client;
use super::claims::{Claim, ClaimKind, Claims};
use super::decision::{self, Choice};
use super::evidence::{dns, lists};
use super::robots::{self, Visit};
use super::rules::{self, MetConditions, Outcomes, Target};
use super::signature::Signatures;
use super::verdict::{Finding, Refusal, VerdictKey};
use crate::{Bundle, Count, Hosts, Need, RobotsRuling};

/// What is known and concluded of one request so far. A fact is `None` until the front end supplies it.
#[derive(Clone, Debug, Default)]
pub(super) struct Case {
    pub(super) claims: Claims,
    /// The header, where a robots.txt may know the crawler by a word in it. Otherwise empty.
    user_agent: Vec<u8>,
    /// The inner `None` is a request without signature headers.
    pub(super) signatures: Option<Option<Box<Signatures>>>,
    pub(super) client: Option<Client>,
    pub(super) hosts: Option<Hosts>,
    pub(super) target: Option<Target>,
    pub(super) count: Option<Count>,
    next: Step,
    pub(super) choice: Choice,
    pub(super) verdict: VerdictKey,
    /// How long a request that is over a limit must wait, in milliseconds.
    pub(super) wait_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Step {
    #[default]
    CompleteClaims,
    WeighListsAndSignatures,
    WeighDns,
    MatchRules,
    Choose,
    CountObservedLimit,
    CountLimit,
    Done,
}

impl Case {
    /// Forgets the last request, and reads the claims of the next.
    #[inline]
    pub(super) fn start(&mut self, bundle: &Bundle, user_agent: &[u8]) {
        self.claims.read(bundle.tables(), user_agent);
        if bundle.has_robots() {
            self.keep_user_agent(bundle, user_agent);
        }
        self.signatures = bundle.tables().signers.is_empty().then_some(None);
        (self.client, self.hosts, self.target, self.count) = (None, None, None, None);
        (self.next, self.verdict) = (Step::CompleteClaims, VerdictKey::default());
    }

    fn keep_user_agent(&mut self, bundle: &Bundle, user_agent: &[u8]) {
        self.user_agent.clear();
        if self.claims.list.iter().any(|claim| robots::hides_its_name(bundle.tables(), claim)) {
            self.user_agent.extend_from_slice(user_agent);
        }
    }

    /// What the site's robots.txt says of the request, as one of its claims. `None` without a copy in force.
    pub(super) fn robots_ruling<'b>(&self, bundle: &'b Bundle, claim: &Claim) -> Option<RobotsRuling<'b>> {
        let (target, now) = (self.target.as_ref()?, self.client?.now);
        Visit { bundle, target, now, claims: &self.claims.list, user_agent: &self.user_agent }.ruling(claim)
    }

    /// Takes the steps that the known facts allow.
    #[inline]
    pub(super) fn advance(&mut self, bundle: &Bundle) -> Result<(), Need> {
        match self.signatures {
            None => Err(Need::Message),
            Some(None) if self.claims.list.is_empty() => Ok(()),
            Some(_) => self.take_steps(bundle),
        }
    }

    fn take_steps(&mut self, bundle: &Bundle) -> Result<(), Need> {
        if self.next == Step::CompleteClaims {
            self.complete_claims(bundle);
            self.next = if self.claims.list.is_empty() { Step::Done } else { Step::WeighListsAndSignatures };
        }
        if self.next == Step::Done {
            return Ok(());
        }
        let client = self.client.ok_or(Need::Client)?;
        if self.next == Step::WeighListsAndSignatures {
            self.weigh_lists_and_signatures(bundle, &client);
            self.next = Step::WeighDns;
        }
        if self.next == Step::WeighDns {
            self.weigh_dns(bundle, &client)?;
            self.next = Step::MatchRules;
        }
        if self.next == Step::MatchRules {
            self.match_rules(bundle, &client)?;
            self.next = Step::Choose;
        }
        if self.next == Step::Choose {
            self.next = if self.choose(bundle)? { Step::CountObservedLimit } else { Step::Done };
        }
        if self.next == Step::Done { Ok(()) } else { self.count_limits(bundle, &client) }
    }

    /// Adds what the signature headers claim, and drops a script's claim if there is any other.
    #[inline]
    fn complete_claims(&mut self, bundle: &Bundle) {
        if let Some(Some(signatures)) = &self.signatures {
            signatures.add_claims(bundle, &mut self.claims);
            self.verdict.signature = signatures.status();
        }
        let list = &mut self.claims.list;
        if list.len() > 1 && list.iter().any(|claim| claim.kind < ClaimKind::Generic) {
            list.retain(|claim| claim.kind != ClaimKind::Generic);
        }
    }

    fn weigh_lists_and_signatures(&mut self, bundle: &Bundle, client: &Client) {
        let signatures = self.signatures.as_ref().and_then(Option::as_deref);
        for claim in self.claims.list.iter_mut().filter(|claim| claim.has_evidence()) {
            let Some(service) = bundle.service(claim.service) else { continue };
            claim.judgement.evidence.lists = lists::weigh(service, client);
            claim.judgement.evidence.is_signed = signatures.is_some_and(|signatures| signatures.prove(service));
        }
    }

    fn weigh_dns(&mut self, bundle: &Bundle, client: &Client) -> Result<(), Need> {
        let claims = &mut self.claims.list[..];
        // A plain claim will decide the verdict, so no request waits for DNS because of a mention beside it.
        let has_plain_claim = claims.iter().any(|claim| claim.kind != ClaimKind::Mention);
        let asks_dns = bundle.tables().policy.asks_dns;
        for claim in claims.iter_mut().filter(|claim| claim.judgement.finding == Finding::NoClaim) {
            let Some(service) = bundle.service(claim.service) else { continue };
            let (has_evidence, evidence) = (claim.has_evidence(), &mut claim.judgement.evidence);
            if has_evidence && evidence.needs_dns(service, client) {
                let waits = asks_dns && !(has_plain_claim && claim.kind == ClaimKind::Mention);
                if let (true, None, Some(address)) = (waits, &self.hosts, client.address) {
                    return Err(Need::Dns(address));
                }
                evidence.dns = dns::weigh(service, self.hosts.as_ref().filter(|_| asks_dns));
            }
            claim.judgement.finding = match claim.kind {
                ClaimKind::Name | ClaimKind::Mention => evidence.finding(service, client),
                ClaimKind::Signature | ClaimKind::PlatformSignature => Finding::Signed,
                ClaimKind::Agent => Finding::Unsigned,
                ClaimKind::Generic => Finding::NameOnly,
            };
        }
        Ok(())
    }

    fn match_rules(&mut self, bundle: &Bundle, client: &Client) -> Result<(), Need> {
        let (claims, has_exempt_token) = (&self.claims.list[..], self.claims.has_exempt_token);
        let needs_target = claims.iter().filter(|claim| claim.kind != ClaimKind::Mention).any(|claim| {
            let service = bundle.service(claim.service);
            service.is_some_and(|service| Outcomes(service.record.outcomes_that_need_target).has(claim.outcome()))
        });
        let mut met = MetConditions::default();
        met.read_client(bundle.tables(), client);
        if needs_target {
            met.read_target(bundle.tables(), self.target.as_ref().ok_or(Need::Target)?);
        }
        for index in 0..claims.len() {
            let claim = &self.claims.list[index];
            let Some(service) = bundle.service(claim.service).filter(|_| claim.kind != ClaimKind::Mention) else {
                continue;
            };
            if Outcomes(service.record.ruled_outcomes).has(claim.outcome()) {
                let is_disallowed = || self.robots_ruling(bundle, claim).is_some_and(|ruling| ruling.disallowed);
                self.claims.list[index].judgement.rules = rules::search(service, claim.outcome(), &met, &is_disallowed);
            }
            let claim = &mut self.claims.list[index];
            claim.judgement.refusal = decision::refusal(service, claim, has_exempt_token);
        }
        Ok(())
    }

    /// Returns whether a limit counts the request.
    fn choose(&mut self, bundle: &Bundle) -> Result<bool, Need> {
        let claims = &mut self.claims.list[..];
        let is_at_stake = claims.iter().any(|claim| claim.judgement.refusal.is_some() || claim.has_limit());
        let is_exempt = is_at_stake && self.target.as_ref().ok_or(Need::Target)?.is_exempt(bundle.tables());
        if is_exempt {
            claims.iter_mut().for_each(|claim| claim.judgement.refusal = None);
        }
        self.choice = if claims.len() > 1 { decision::choose(bundle, claims) } else { Choice::default() };
        let has_limit = claims.get(self.choice.counted).is_some_and(Claim::has_limit);
        self.conclude(bundle, self.choice.chosen);
        Ok(has_limit && !is_exempt && self.verdict.refusal.is_none())
    }

    /// Takes one claim's judgement as the verdict.
    fn conclude(&mut self, bundle: &Bundle, index: usize) {
        let Some(&Claim { service, kind, judgement, .. }) = self.claims.list.get(index) else { return };
        let signatures = self.signatures.as_ref().and_then(Option::as_deref);
        self.verdict = VerdictKey {
            service: Some(service),
            finding: judgement.finding,
            mention: kind == ClaimKind::Mention,
            refusal: judgement.refusal,
            rule: judgement.rules.deciding.or(judgement.rules.limit),
            observed: judgement.rules.observed,
            signature: self.verdict.signature,
            signer: signatures.and_then(|signatures| signatures.signer_to_report(bundle, service)),
        };
    }

    #[inline(never)]
    fn count_limits(&mut self, bundle: &Bundle, client: &Client) -> Result<(), Need> {
        let Some(&claim) = self.claims.list.get(self.choice.counted) else { return Ok(()) };
        let Some(service) = bundle.service(claim.service) else { return Ok(()) };
        let rules = claim.judgement.rules;
        let mut count = |rule: Option<u32>| match rule.and_then(|rule| bundle.rule(rule)) {
            // In observe mode the verdict names a limit whether or not the request is over it, so nothing is counted.
            Some(rule) if rule.is_observed() || rule.is_enforced_for(service) => {
                self.count.take().ok_or_else(|| Need::Count(rule.counter(service, claim.outcome(), client)))
            }
            _ => Ok(Count::Within),
        };
        if self.next == Step::CountObservedLimit {
            if count(rules.observed_limit)? != Count::Within {
                self.verdict.observed = rules.observed_limit;
            }
            self.next = Step::CountLimit;
        }
        if let Count::Over { wait_ms } = count(rules.limit)? {
            let observed = self.verdict.observed;
            self.conclude(bundle, self.choice.counted);
            self.verdict = VerdictKey { refusal: Some(Refusal::Rule), rule: rules.limit, observed, ..self.verdict };
            self.wait_ms = wait_ms;
        }
        self.next = Step::Done;
        Ok(())
    }
}

impl Claim {
    /// A claim by a signature, by `Signature-Agent` or by a script is what it is, whatever the address.
    pub(super) fn has_evidence(&self) -> bool {
        matches!(self.kind, ClaimKind::Name | ClaimKind::Mention)
    }

    fn has_limit(&self) -> bool {
        self.judgement.rules.limit.or(self.judgement.rules.observed_limit).is_some()
    }
}
