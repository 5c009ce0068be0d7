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
    /// Whether a rule may match one of the claims, and whether such a rule reads the target.
    is_ruled: bool,
    needs_target: bool,
    pub(super) choice: Choice,
    pub(super) verdict: VerdictKey,
    /// How long a request that is over a limit must wait, in milliseconds.
    pub(super) wait_ms: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Step {
    #[default]
    CompleteClaims,
    /// From the claim with this index on.
    Weigh(u32),
    /// The same, for a claim that has only DNS left.
    WeighDns(u32),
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
        (self.is_ruled, self.needs_target) = (false, false);
    }

    #[inline(never)]
    fn keep_user_agent(&mut self, bundle: &Bundle, user_agent: &[u8]) {
        self.user_agent.clear();
        if self.claims.list.iter().any(|claim| robots::hides_its_name(bundle.tables(), claim)) {
            self.user_agent.extend_from_slice(user_agent);
        }
    }

    /// What the site's robots.txt says of the request, as one of its claims. `None` without a copy in force.
    #[inline(never)]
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
        loop {
            self.next = match (self.next, self.client) {
                (Step::Done, _) => return Ok(()),
                (Step::CompleteClaims, _) => self.complete_claims(bundle),
                (_, None) => return Err(Need::Client),
                (Step::Weigh(index), Some(client)) => self.weigh_lists_and_signatures(bundle, index, &client),
                (Step::WeighDns(index), Some(client)) => self.weigh_dns(bundle, index, &client)?,
                (Step::MatchRules, Some(client)) => self.match_rules(bundle, &client)?,
                (Step::Choose, _) => self.choose(bundle)?,
                (Step::CountObservedLimit | Step::CountLimit, Some(client)) => self.count_limit(bundle, &client)?,
            };
        }
    }

    /// Adds what the signature headers claim, and drops a script's claim if there is any other.
    #[inline]
    fn complete_claims(&mut self, bundle: &Bundle) -> Step {
        if let Some(Some(signatures)) = &self.signatures {
            signatures.add_claims(bundle, &mut self.claims);
            self.verdict.signature = signatures.status();
        }
        if self.claims.list.len() > 1 {
            self.claims.drop_generic_beside_others();
        }
        if self.claims.list.is_empty() { Step::Done } else { Step::Weigh(0) }
    }

    #[inline]
    fn weigh_lists_and_signatures(&mut self, bundle: &Bundle, index: u32, client: &Client) -> Step {
        let Some((claim, service)) = self.claims.get(bundle, index) else { return Step::MatchRules };
        if claim.has_evidence() {
            let signatures = self.signatures.as_ref().and_then(Option::as_deref);
            claim.judgement.evidence.lists = lists::weigh(service, client);
            claim.judgement.evidence.is_signed = signatures.is_some_and(|signatures| signatures.prove(service));
        }
        Step::WeighDns(index)
    }

    #[inline]
    fn weigh_dns(&mut self, bundle: &Bundle, index: u32, client: &Client) -> Result<Step, Need> {
        let has_plain_claim = self.claims.has_plain_claim;
        let Some((claim, service)) = self.claims.get(bundle, index) else { return Ok(Step::MatchRules) };
        let (has_evidence, evidence) = (claim.has_evidence(), &mut claim.judgement.evidence);
        if has_evidence && evidence.needs_dns(service, client) {
            let asks_dns = bundle.tables().policy.asks_dns;
            // A plain claim will decide the verdict, so no request waits for DNS because of a mention beside it.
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
        if claim.kind != ClaimKind::Mention {
            self.is_ruled |= Outcomes(service.record.ruled_outcomes).has(claim.outcome());
            self.needs_target |= Outcomes(service.record.outcomes_that_need_target).has(claim.outcome());
        }
        Ok(Step::Weigh(index + 1))
    }

    #[inline]
    fn match_rules(&mut self, bundle: &Bundle, client: &Client) -> Result<Step, Need> {
        if self.needs_target && self.target.is_none() {
            return Err(Need::Target);
        } else if self.is_ruled {
            self.search_rules(bundle, client);
        }
        Ok(Step::Choose)
    }

    #[inline(never)]
    fn search_rules(&mut self, bundle: &Bundle, client: &Client) {
        let mut met = MetConditions::default();
        met.read_client(bundle.tables(), client);
        if let Some(target) = self.target.as_ref().filter(|_| self.needs_target) {
            met.read_target(bundle.tables(), target);
        }
        for index in 0..self.claims.list.len() {
            let claim = &self.claims.list[index];
            if let Some(service) = bundle.service(claim.service).filter(|_| claim.kind != ClaimKind::Mention) {
                let is_disallowed = || self.robots_ruling(bundle, claim).is_some_and(|ruling| ruling.disallowed);
                self.claims.list[index].judgement.rules = rules::search(service, claim.outcome(), &met, &is_disallowed);
            }
        }
    }

    #[inline]
    fn choose(&mut self, bundle: &Bundle) -> Result<Step, Need> {
        let (claims, has_exempt_token) = (&mut self.claims.list[..], self.claims.has_exempt_token);
        let is_exempt = self.target.as_ref().map(|target| || target.is_exempt(bundle.tables()));
        for claim in &mut *claims {
            let refusal = decision::refusal(bundle, claim, has_exempt_token);
            claim.judgement.refusal = match refusal {
                Some(_) if is_exempt.ok_or(Need::Target)?() => None,
                _ => refusal,
            };
        }
        self.choice = if claims.len() > 1 { decision::choose(bundle, claims) } else { Choice::default() };
        let has_limit = claims.get(self.choice.counted).is_some_and(Claim::has_limit);
        let is_counted = has_limit && !is_exempt.ok_or(Need::Target)?();
        self.conclude(bundle, self.choice.chosen);
        Ok(if is_counted && self.verdict.refusal.is_none() { Step::CountObservedLimit } else { Step::Done })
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

    /// The index of the limit that the next step counts, if that step is a count.
    pub(super) fn limit_to_count(&self) -> Option<u32> {
        let rules = self.claims.list.get(self.choice.counted)?.judgement.rules;
        match self.next {
            Step::CountObservedLimit => rules.observed_limit,
            Step::CountLimit => rules.limit,
            _ => None,
        }
    }

    #[inline(never)]
    fn count_limit(&mut self, bundle: &Bundle, client: &Client) -> Result<Step, Need> {
        let Some((&mut claim, service)) = self.claims.get(bundle, self.choice.counted as u32) else {
            return Ok(Step::Done);
        };
        let (limit, is_observed) = (self.limit_to_count(), self.next == Step::CountObservedLimit);
        // In observe mode the verdict names a limit whether or not the request is over it, so nothing is counted.
        let counting =
            limit.and_then(|rule| bundle.rule(rule)).filter(|rule| is_observed || rule.is_enforced_for(service));
        let count = match counting {
            Some(rule) => {
                self.count.take().ok_or_else(|| Need::Count(rule.counter(service, claim.outcome(), client)))?
            }
            None => Count::Within,
        };
        match count {
            Count::Within => {}
            Count::Over { .. } if is_observed => self.verdict.observed = limit,
            Count::Over { wait_ms } => {
                let observed = self.verdict.observed;
                self.conclude(bundle, self.choice.counted);
                self.verdict = VerdictKey { refusal: Some(Refusal::Rule), rule: limit, observed, ..self.verdict };
                self.wait_ms = wait_ms;
            }
        }
        Ok(if is_observed { Step::CountLimit } else { Step::Done })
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
