//! A verdict with every claim behind it.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Evidence, Finding, Outcome, Reason, Verdict};
use crate::verify::case::Case;
use crate::verify::claims::{Claim, ClaimKind};
use crate::verify::evidence::lists;
use crate::{Bundle, Hosts, Prefix, RobotsRuling, Rule, Service, SignatureReport, Timestamp};

/// The verdict on a request, and on each of its claims.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation<'b> {
    /// The verdict itself.
    pub verdict: Verdict<'b>,
    /// One for each claimed service, in the order of the header, and then one for each further signer.
    pub claims: Vec<ExplainedClaim<'b>>,
    /// One for each signature that was judged.
    pub signatures: Vec<SignatureReport>,
    /// What DNS found, if a claim needed it.
    pub hosts: Option<Hosts>,
    /// The first limit that matches, and the first with `mode = "observe"` of its own. Neither counts a request that
    /// is rejected or has an exempt path.
    pub limits: Vec<Rule<'b>>,
    /// What the site's robots.txt says of the request. `None` without a claim, a target or a copy in force.
    pub robots: Option<RobotsRuling<'b>>,
}

/// One claim, judged alone.
#[derive(Clone, Debug)]
pub struct ExplainedClaim<'b> {
    /// The service claimed.
    pub service: Service<'b>,
    /// Whether `User-Agent` only compares itself to the service, as in `like ExampleBot`.
    pub mention: bool,
    /// The byte range in `User-Agent` that first names the service. Empty if only a signature makes the claim.
    pub span: Range<usize>,
    /// The governing prefix of the address (Section 4.4.3). `None` too where the claim is indeterminate, or is not
    /// judged by its address.
    pub governing_prefix: Option<Prefix>,
    /// The effective expiry of the source that confirms, or else the earliest of the service's sources.
    pub expires: Option<Timestamp>,
    pub(crate) finding: Finding,
}

impl ExplainedClaim<'_> {
    /// The answer to this claim.
    pub fn outcome(&self) -> Outcome {
        self.finding.outcome()
    }

    /// Why it is not confirmed, where there is more to say than the outcome.
    pub fn reasons(&self) -> &'static [Reason] {
        self.finding.reasons()
    }

    /// What confirmed it.
    pub fn evidence(&self) -> Option<Evidence> {
        self.finding.evidence()
    }
}

impl Case {
    pub(crate) fn explain<'b>(&self, bundle: &'b Bundle) -> Explanation<'b> {
        let counted = self.claims.list.get(self.choice.counted).map(|claim| claim.judgement.rules).unwrap_or_default();
        let signatures = self.signatures.as_ref().and_then(Option::as_deref);
        Explanation {
            verdict: bundle.verdict_of(self.verdict),
            claims: self.claims.list.iter().filter_map(|claim| self.explain_claim(bundle, claim)).collect(),
            signatures: signatures.map(|signatures| signatures.reports.clone()).unwrap_or_default(),
            hosts: self.hosts.clone(),
            robots: self
                .claims
                .list
                .get(self.choice.chosen)
                .filter(|claim| claim.kind != ClaimKind::Mention)
                .and_then(|claim| self.robots_ruling(bundle, claim)),
            limits: [counted.limit, counted.observed_limit].into_iter().filter_map(|rule| bundle.rule(rule?)).collect(),
        }
    }

    fn explain_claim<'b>(&self, bundle: &'b Bundle, claim: &Claim) -> Option<ExplainedClaim<'b>> {
        let (service, client) = (bundle.service(claim.service)?, self.client?);
        let address = client.listable_address();
        let found = address.map(|address| lists::look_up(service, address, client.now)).unwrap_or_default();
        let governing = found.governing.filter(|_| claim.has_evidence() && claim.outcome() != Outcome::Indeterminate);
        Some(ExplainedClaim {
            service,
            mention: claim.kind == ClaimKind::Mention,
            span: claim.start as usize..claim.end as usize,
            governing_prefix: address.zip(governing).map(|(address, prefix)| Prefix::around(address, prefix.length())),
            expires: match found.confirming_source {
                Some(source) => bundle.source(source).and_then(|source| source.expires()),
                None => service.sources().filter_map(|source| source.expires()).min(),
            },
            finding: claim.judgement.finding,
        })
    }
}
