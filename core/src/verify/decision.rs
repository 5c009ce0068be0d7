//! From the findings on a request's claims to the one claim that gives the verdict.

use alloc::{collections::BTreeSet, vec::Vec};

use super::claims::{Claim, ClaimKind};
use super::evidence::Evidence;
use super::rules::Matches;
use super::verdict::{Finding, Refusal};
use crate::{Bundle, Outcome, RuleAction};

/// All that is concluded about one claim alone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Judgement {
    pub(crate) evidence: Evidence,
    pub(crate) finding: Finding,
    pub(crate) rules: Matches,
    pub(crate) refusal: Option<Refusal>,
}

/// Why a claim is turned away, unless the path is exempt.
#[inline]
pub(super) fn refusal(bundle: &Bundle, claim: &Claim, has_exempt_token: bool) -> Option<Refusal> {
    let service = bundle.service(claim.service)?;
    match claim.judgement.rules.deciding.and_then(|rule| bundle.rule(rule)) {
        Some(rule) => (rule.action() == RuleAction::Reject && rule.is_enforced_for(service)).then_some(Refusal::Rule),
        None => (claim.is_refuted() && service.is_enforced() && !has_exempt_token).then_some(Refusal::Impostor),
    }
}

impl Claim {
    pub(super) fn outcome(&self) -> Outcome {
        self.judgement.finding.outcome()
    }

    fn is_refuted(&self) -> bool {
        self.kind != ClaimKind::Mention && self.outcome() == Outcome::Refuted
    }
}

/// The indexes of two claims.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Choice {
    /// The claim that gives the verdict.
    pub(super) chosen: usize,
    /// The claim whose limits count the request. That is the chosen claim if it has a limit, and otherwise another
    /// claim with one. So a client cannot escape a limit by sending a second name.
    pub(super) counted: usize,
}

/// A claim among several, with what the choice depends on.
struct Candidate<'c> {
    index: usize,
    claim: &'c Claim,
    deciding_action: Option<RuleAction>,
    /// The claim is refuted, and no other name of its operator is confirmed. A confirmed name of a different
    /// operator does not excuse it.
    is_impostor: bool,
}

/// The first test that any claim passes narrows the choice to the claims that pass that test.
const PRIORITIES: [fn(&Candidate<'_>) -> bool; 3] = [is_rejected_by_rule, is_rejected_impostor, has_reject_rule];

fn is_rejected_by_rule(candidate: &Candidate<'_>) -> bool {
    candidate.claim.judgement.refusal == Some(Refusal::Rule)
}

fn is_rejected_impostor(candidate: &Candidate<'_>) -> bool {
    candidate.is_impostor && candidate.claim.judgement.refusal.is_some()
}

/// Observe mode then shows the rule by which enforce mode would reject.
fn has_reject_rule(candidate: &Candidate<'_>) -> bool {
    candidate.deciding_action == Some(RuleAction::Reject)
}

#[inline(never)]
pub(super) fn choose(bundle: &Bundle, claims: &[Claim]) -> Choice {
    let all = candidates(bundle, claims);
    let priority = PRIORITIES.into_iter().find(|&holds| all.iter().any(holds));
    let chosen = most_telling(all.iter().filter(|candidate| priority.is_none_or(|holds| holds(candidate))));
    let limited = all.iter().filter(|candidate| candidate.claim.judgement.rules.limit.is_some());
    let counted = limited.clone().find(|candidate| Some(candidate.index) == chosen).map(|candidate| candidate.index);
    let chosen = chosen.unwrap_or_default();
    Choice { chosen, counted: counted.or_else(|| most_telling(limited)).unwrap_or(chosen) }
}

/// Prefers the most direct kind of claim, then an impostor, then the best outcome, then a rejected claim, then the earliest.
fn most_telling<'c>(candidates: impl Iterator<Item = &'c Candidate<'c>>) -> Option<usize> {
    let best = candidates.min_by(|one, other| {
        let is_rejected = |candidate: &Candidate<'_>| candidate.claim.judgement.refusal.is_some();
        (one.claim.kind.cmp(&other.claim.kind))
            .then(other.is_impostor.cmp(&one.is_impostor))
            .then(one.claim.outcome().cmp(&other.claim.outcome()))
            .then(is_rejected(other).cmp(&is_rejected(one)))
    });
    best.map(|candidate| candidate.index)
}

fn candidates<'c>(bundle: &Bundle, claims: &'c [Claim]) -> Vec<Candidate<'c>> {
    let action_of = |claim: &Claim| Some(bundle.rule(claim.judgement.rules.deciding?)?.action());
    let origin_of = |claim: &Claim| bundle.service(claim.service).map(|service| service.origin());
    let confirmed = claims.iter().filter(|claim| claim.outcome() == Outcome::Confirmed);
    let mut confirmed_origins = BTreeSet::new();
    confirmed_origins.extend(confirmed.clone().filter(|claim| claim.kind == ClaimKind::Name).filter_map(origin_of));
    // `PartnerBot/1.0 (Scrapy/2.11)` is the partner, if the site lets that partner in.
    let is_admitted = confirmed.filter_map(action_of).any(RuleAction::is_a_pass);
    let is_bare_name = |claim: &Claim| bundle.service(claim.service).is_some_and(|service| service.is_name_only());
    let counting = claims.iter().enumerate().filter(|(_, claim)| !(is_admitted && is_bare_name(claim)));
    let candidate = |(index, claim): (usize, &'c Claim)| Candidate {
        index,
        claim,
        deciding_action: action_of(claim),
        is_impostor: claim.is_refuted() && !origin_of(claim).is_some_and(|origin| confirmed_origins.contains(origin)),
    };
    counting.map(candidate).collect()
}
