//! The verdict on a request, and its explanation.

mod explanation;
mod finding;
mod outcome;
mod render;

use crate::{Bundle, Rule, Service, SignatureStatus};
pub use explanation::{ExplainedClaim, Explanation};
pub(crate) use finding::Finding;
pub use outcome::{Action, Evidence, Outcome, Reason};

/// The verdict on one request.
#[derive(Clone, Copy)]
pub struct Verdict<'b> {
    bundle: Option<&'b Bundle>,
    key: VerdictKey,
}

/// A verdict without its bundle. A front end can use it as a map key, to count verdicts or to cache responses.
///
/// A key is valid only for the bundle that produced it. [`Bundle::verdict_of`] turns it back into a verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VerdictKey {
    pub(crate) service: Option<u32>,
    pub(crate) finding: Finding,
    pub(crate) mention: bool,
    pub(crate) refusal: Option<Refusal>,
    pub(crate) rule: Option<u32>,
    pub(crate) observed: Option<u32>,
    pub(crate) signature: Option<SignatureStatus>,
    /// A service of the verified signer.
    pub(crate) signer: Option<u32>,
}

/// Why a request is rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Refusal {
    /// Its claim is refuted, and no rule decides otherwise.
    Impostor,
    /// The verdict's rule rejects the request, or the request is over that rule's rate limit.
    Rule,
}

impl VerdictKey {
    const fn unclaimed(finding: Finding) -> Self {
        Self {
            service: None,
            finding,
            mention: false,
            refusal: None,
            rule: None,
            observed: None,
            signature: None,
            signer: None,
        }
    }
}

impl<'b> Verdict<'b> {
    /// The verdict on a request that claims no configured service and is not signed.
    pub const NO_CLAIM: Self = Self { bundle: None, key: VerdictKey::unclaimed(Finding::NoClaim) };

    /// The verdict on every request while no bundle is loaded.
    pub const NO_BUNDLE: Self = Self { bundle: None, key: VerdictKey::unclaimed(Finding::NoBundle) };

    /// The answer to the claim.
    pub fn outcome(&self) -> Outcome {
        self.key.finding.outcome()
    }

    /// Why the claim is not confirmed, where there is more to say than the outcome.
    pub fn reasons(&self) -> &'static [Reason] {
        self.key.finding.reasons()
    }

    /// What confirmed the claim. `None` for the other outcomes.
    pub fn evidence(&self) -> Option<Evidence> {
        self.key.finding.evidence()
    }

    /// The claimed service. `None` without a claim or a bundle.
    pub fn service(&self) -> Option<Service<'b>> {
        self.bundle?.service(self.key.service?)
    }

    /// Whether `User-Agent` only compares itself to the service, as in `like ExampleBot`.
    pub fn is_mention(&self) -> bool {
        self.key.mention
    }

    /// The rule that matched, whether or not it is enforced.
    pub fn rule(&self) -> Option<Rule<'b>> {
        self.bundle?.rule(self.key.rule?)
    }

    /// The first matching rule that has `mode = "observe"` of its own. A limit counts only if the request is over it.
    pub fn observed(&self) -> Option<Rule<'b>> {
        self.bundle?.rule(self.key.observed?)
    }

    /// The HTTP status of a rejection.
    pub fn status(&self) -> Option<u16> {
        self.key.refusal.map(|_| self.rejecting_rule().map_or(403, |rule| rule.status()))
    }

    /// The best result among the request's signatures. `None` where it has none, or none was checked.
    pub fn signature(&self) -> Option<SignatureStatus> {
        self.key.signature
    }

    /// The origin of a verified signer. It can differ from the claimed service's origin.
    pub fn signer(&self) -> Option<&'b str> {
        Some(self.bundle?.service(self.key.signer?)?.origin())
    }

    /// Whether the request passes. [`Inquiry::response`](crate::Inquiry::response) says all that a front end must do.
    pub fn action(&self) -> Action {
        if self.key.refusal.is_some() { Action::Reject } else { Action::Allow }
    }

    /// The key that identifies this verdict within its bundle.
    pub fn key(&self) -> VerdictKey {
        self.key
    }
}

impl core::fmt::Debug for Verdict<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Verdict({}, {})", self.header(), self.action().as_str())
    }
}

impl Bundle {
    /// The verdict that a key from this bundle stands for.
    pub fn verdict_of(&self, key: VerdictKey) -> Verdict<'_> {
        Verdict { bundle: Some(self), key }
    }
}
