//! What can be concluded about a claim, and why.

/// The answer to a request's claim.
///
/// If a header makes several claims, the outcome that is listed first here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// The IP address, reverse DNS or a signature confirms the claim.
    Confirmed,
    /// The evidence shows that the claim is false. [`Reason`] says why.
    Refuted,
    /// The claim could not be checked. [`Reason`] says why.
    Indeterminate,
    /// Nothing confirms the claim, and nothing refutes it.
    Unconfirmed,
    /// The request claims no configured service. This says nothing about its address.
    NoClaim,
}

impl Outcome {
    /// Its name in JSON and in the header.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Refuted => "refuted",
            Self::Indeterminate => "indeterminate",
            Self::Unconfirmed => "unconfirmed",
            Self::NoClaim => "no-claim",
        }
    }
}

/// Why a claim is not confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The publisher asserts that the service sends from nowhere else.
    Exhaustive,
    /// The publisher asserts that only other services, or none, send from the governing prefix.
    Exclusive,
    /// The site takes the operator's lists as complete.
    AssumedExhaustive,
    /// Neither the lists nor reverse DNS confirm the claim, and that evidence is declared complete.
    FailedVerification,
    /// No bundle is loaded.
    NoBundle,
    /// The bundle holds no copy of the document or of one of the lists.
    NoDocument,
    /// The copy has expired.
    Expired,
    /// The document does not list the service.
    UnknownService,
    /// The client's address is missing, malformed, not public, or a proxy's.
    NoAddress,
    /// Only reverse DNS could tell, and it gave no answer.
    NoDns,
    /// The operator publishes no evidence.
    NameOnly,
}

impl Reason {
    /// Its name in JSON and in the header.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Exhaustive => "exhaustive",
            Self::Exclusive => "exclusive",
            Self::AssumedExhaustive => "assumed-exhaustive",
            Self::NoBundle => "no-bundle",
            Self::NoDocument => "no-document",
            Self::Expired => "expired",
            Self::UnknownService => "unknown-service",
            Self::NoAddress => "no-address",
            Self::FailedVerification => "failed-verification",
            Self::NoDns => "no-dns",
            Self::NameOnly => "name-only",
        }
    }
}

/// What the policy says to do with a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Pass it on, with the verdict.
    #[default]
    Allow,
    /// Answer it here, with the verdict's status.
    Reject,
}

impl Action {
    /// Its name in JSON.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Reject => "reject",
        }
    }
}

/// The kind of evidence that confirmed a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Evidence {
    /// A document or a list holds the address.
    Address,
    /// The address has a name under the operator's patterns, which resolves back to it.
    Dns,
    /// The request is signed with one of the operator's keys.
    Signature,
}

impl Evidence {
    /// Its name in JSON and in the header.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::Dns => "dns",
            Self::Signature => "signature",
        }
    }
}
