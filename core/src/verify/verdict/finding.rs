//! Every conclusion that a claim can come to, each with its outcome and reasons.

use super::{Evidence, Outcome, Reason};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Finding {
    #[default]
    NoClaim,

    Listed,
    Resolved,
    Signed,

    Exhaustive,
    Exclusive,
    ExhaustiveAndExclusive,
    AssumedExhaustive,
    FailedVerification,

    NoBundle,
    NoDocument,
    Expired,
    UnknownService,
    NoAddress,
    NoDns,

    /// The address is outside the service's prefixes, which are not declared complete.
    Unlisted,
    /// The address is outside a list whose latest version is held back.
    Doubted,
    /// The address matches the evidence of another service with the same origin.
    Strayed,
    /// Reverse DNS denies the claim, but the evidence is not declared complete.
    Unresolved,
    /// Only a signature could confirm it.
    Unsigned,
    NameOnly,
}

impl Finding {
    pub(crate) const fn outcome(self) -> Outcome {
        self.meaning().0
    }

    pub(crate) const fn reasons(self) -> &'static [Reason] {
        self.meaning().1
    }

    pub(crate) const fn evidence(self) -> Option<Evidence> {
        match self {
            Self::Listed => Some(Evidence::Address),
            Self::Resolved => Some(Evidence::Dns),
            Self::Signed => Some(Evidence::Signature),
            _ => None,
        }
    }

    const fn meaning(self) -> (Outcome, &'static [Reason]) {
        match self {
            Self::NoClaim => (Outcome::NoClaim, &[]),
            Self::Listed | Self::Resolved | Self::Signed => (Outcome::Confirmed, &[]),
            Self::Exhaustive => (Outcome::Refuted, &[Reason::Exhaustive]),
            Self::Exclusive => (Outcome::Refuted, &[Reason::Exclusive]),
            Self::ExhaustiveAndExclusive => (Outcome::Refuted, &[Reason::Exhaustive, Reason::Exclusive]),
            Self::AssumedExhaustive => (Outcome::Refuted, &[Reason::AssumedExhaustive]),
            Self::FailedVerification => (Outcome::Refuted, &[Reason::FailedVerification]),
            Self::NoBundle => (Outcome::Indeterminate, &[Reason::NoBundle]),
            Self::NoDocument => (Outcome::Indeterminate, &[Reason::NoDocument]),
            Self::Expired => (Outcome::Indeterminate, &[Reason::Expired]),
            Self::UnknownService => (Outcome::Indeterminate, &[Reason::UnknownService]),
            Self::NoAddress => (Outcome::Indeterminate, &[Reason::NoAddress]),
            Self::NoDns => (Outcome::Indeterminate, &[Reason::NoDns]),
            Self::Unlisted | Self::Doubted | Self::Strayed | Self::Unresolved | Self::Unsigned => {
                (Outcome::Unconfirmed, &[])
            }
            Self::NameOnly => (Outcome::Unconfirmed, &[Reason::NameOnly]),
        }
    }
}
