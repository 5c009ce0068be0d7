//! What the evidence says of one claim. Each kind has its own result, and [`Evidence::finding`] alone combines them.

pub(crate) mod dns;
pub(crate) mod lists;

use super::address::{Client, ClientKind};
use super::bundle::records::Completeness;
use super::verdict::Finding;
use crate::DnsResult::{Denies, Fails, Passes};
use crate::{Outcome, Service};
use dns::Dns;
use lists::Lists;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Evidence {
    pub(crate) lists: Lists,
    /// Whether one of the service's signers has signed the request. A bad or missing signature counts against
    /// nobody, because proxies break them.
    pub(crate) is_signed: bool,
    pub(crate) dns: Dns,
}

impl Evidence {
    /// Whether DNS could change the finding. Only then does a request wait for it.
    #[inline]
    pub(crate) fn needs_dns(&self, service: Service<'_>, client: &Client) -> bool {
        let record = service.record;
        let could_be_operators = self.lists == Lists::Omit
            && record.completeness == Completeness::Lists
            && !record.operator_host_patterns.is_empty();
        let is_confirmed = self.lists == Lists::Hold || self.is_signed;
        !is_confirmed && client.kind == ClientKind::Public && (!record.host_patterns.is_empty() || could_be_operators)
    }

    /// The table of `docs/reference/verdicts.md`, row by row. The first row that holds decides.
    #[inline]
    pub(crate) fn finding(&self, service: Service<'_>, client: &Client) -> Finding {
        let is_proxied = client.kind != ClientKind::Public;
        let is_complete = service.has_complete_evidence();
        let is_operators =
            || self.dns.operator == Some(Passes) || is_complete && lists::operator_holds(service, client);
        let finding = match (self.lists, self.dns.service) {
            (Lists::Hold, _) => Finding::Listed,
            // Section 7 lets nothing outweigh a document's refutation.
            (Lists::Exclude(grounds), _) if !is_proxied && !client.is_in_doubt => grounds,
            _ if self.is_signed => Finding::Signed,
            (_, Some(Passes)) => Finding::Resolved,
            (Lists::Unavailable(why), _) => why,
            (Lists::Exclude(_), _) => Finding::NoAddress,
            _ if is_proxied => Finding::NoAddress,
            (Lists::Doubted, _) => Finding::Doubted,
            (Lists::Absent, Some(Fails)) => Finding::NoDns,
            // Operators sometimes send one crawler from the addresses of another, so that is no impostor.
            _ if is_operators() => Finding::Strayed,
            (_, Some(Denies)) if is_complete && self.dns.operator != Some(Fails) => Finding::FailedVerification,
            (Lists::Omit, _) if service.record.completeness == Completeness::Lists => Finding::AssumedExhaustive,
            (Lists::Omit, _) => Finding::Unlisted,
            (Lists::Absent, Some(Denies)) if is_complete => Finding::NoDns,
            (Lists::Absent, Some(Denies)) => Finding::Unresolved,
            (Lists::Absent, None) if service.record.has_keys => Finding::Unsigned,
            (Lists::Absent, None) => Finding::NameOnly,
        };
        if client.is_in_doubt && finding.outcome() == Outcome::Refuted { Finding::NoAddress } else { finding }
    }
}
