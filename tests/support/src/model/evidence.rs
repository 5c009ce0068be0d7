//! What a name's document, lists, hosts and signature say of a claim.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{Claim, Document, Request, Site};

/// Names that share their evidence. They have a document, or any of lists and a domain, and perhaps a signer.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub origin: usize,
    pub names: Vec<String>,
    pub category: &'static str,
    pub enforce: bool,
    pub document: Option<(Document, CopyState)>,
    pub lists: Vec<(Vec<IpNet>, CopyState)>,
    pub lists_exhaustive: bool,
    /// Its hosts are those below this domain.
    pub domain: Option<String>,
    pub hosts_exhaustive: bool,
    pub signs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CopyState {
    Held,
    Doubted,
    Expired,
    Missing,
}

/// An outcome, with its reasons or else the evidence that confirms.
type Found = (&'static str, Vec<&'static str>);

impl Entry {
    pub fn is_name_only(&self) -> bool {
        self.document.is_none() && self.lists.is_empty() && self.domain.is_none() && !self.signs
    }

    pub(super) fn judge(&self, site: &Site, name: &str, is_signed: bool, request: &Request<'_>) -> Claim {
        let client = request.address.filter(|&address| !site.is_private(address) && !site.is_proxy(address));
        let is_proxied = client.is_none_or(|address| site.is_cdn(address));
        let (mut found, governing) = match &self.document {
            Some((document, state)) => by_document(document, *state, name, client),
            None => (self.by_lists_and_dns(site, client, request.dns.filter(|_| !is_proxied), is_signed), None),
        };
        let waits_for_a_copy = ["no-document", "expired", "unknown-service"].iter().any(|why| found.1.contains(why));
        let may_be_proxied = is_proxied || found.0 == "refuted" && !site.knows_its_proxies();
        if found.0 != "confirmed" && !waits_for_a_copy && may_be_proxied {
            found = ("indeterminate", vec!["no-address"]);
        }
        if is_signed && !matches!(found.0, "confirmed" | "refuted") {
            found = ("confirmed", vec!["signature"]);
        }
        let (outcome, words) = found;
        let (reasons, evidence) = if outcome == "confirmed" { (vec![], Some(words[0])) } else { (words, None) };
        let governing_prefix = governing.filter(|_| outcome != "indeterminate");
        Claim { name: name.into(), mention: false, outcome, reasons, evidence, governing_prefix }
    }

    fn by_lists_and_dns(
        &self,
        site: &Site,
        client: Option<IpAddr>,
        dns: Option<&[(String, &str)]>,
        is_signed: bool,
    ) -> Found {
        let own_dns = self.dns_result(dns);
        let any_list_is = |wanted| self.lists.iter().any(|&(_, state)| state == wanted);
        if self.lists_hold(client) {
            return ("confirmed", vec!["address"]);
        } else if is_signed {
            return ("confirmed", vec!["signature"]);
        } else if own_dns == Some("passes") {
            return ("confirmed", vec!["dns"]);
        } else if any_list_is(CopyState::Missing) {
            return ("indeterminate", vec!["no-document"]);
        } else if any_list_is(CopyState::Expired) {
            return ("indeterminate", vec!["expired"]);
        } else if self.is_name_only() {
            return ("unconfirmed", vec!["name-only"]);
        }
        let unconfirmed = ("unconfirmed", vec![]);
        let without_dns = match (self.lists.is_empty(), self.lists_exhaustive) {
            (true, _) if own_dns.is_some() => ("indeterminate", vec!["no-dns"]),
            (false, true) if !any_list_is(CopyState::Doubted) => ("refuted", vec!["assumed-exhaustive"]),
            _ => unconfirmed.clone(),
        };
        let is_complete = self.hosts_exhaustive || self.lists_exhaustive && !self.lists.is_empty();
        let found = match own_dns {
            Some("denies") if is_complete && !any_list_is(CopyState::Doubted) => {
                ("refuted", vec!["failed-verification"])
            }
            Some("denies") => unconfirmed.clone(),
            _ => without_dns.clone(),
        };
        // An address that passes a check of another name of the same origin is never refuted.
        let mut others = site.entries.iter().filter(|other| other.origin == self.origin);
        if found.0 != "refuted" {
            found
        } else if others.clone().any(|other| other.lists_hold(client) || other.dns_result(dns) == Some("passes")) {
            unconfirmed
        } else if others.any(|other| other.dns_result(dns) == Some("fails")) {
            without_dns
        } else {
            found
        }
    }

    fn lists_hold(&self, client: Option<IpAddr>) -> bool {
        let in_force = self.lists.iter().filter(|(_, state)| matches!(state, CopyState::Held | CopyState::Doubted));
        client.is_some_and(|address| in_force.flat_map(|list| &list.0).any(|prefix| prefix.contains(&address)))
    }

    /// `None` without a domain.
    fn dns_result(&self, names: Option<&[(String, &str)]>) -> Option<&'static str> {
        let domain = self.domain.as_ref()?;
        let has =
            |wanted| names.into_iter().flatten().any(|(name, status)| name.ends_with(domain) && *status == wanted);
        Some(match names {
            _ if has("resolves-back") => "passes",
            Some(_) if !has("unanswered") => "denies",
            _ => "fails",
        })
    }
}

/// Section 7. With the governing prefix.
fn by_document(document: &Document, state: CopyState, name: &str, client: Option<IpAddr>) -> (Found, Option<String>) {
    let cannot_tell = |reason| (("indeterminate", vec![reason]), None);
    match state {
        CopyState::Missing => return cannot_tell("no-document"),
        CopyState::Expired => return cannot_tell("expired"),
        CopyState::Held | CopyState::Doubted => {}
    }
    let governing = client.and_then(|client| document.governing(client));
    let prefix = governing.as_ref().map(|governing| governing.prefix.to_string());
    let Some(service) = document.services.iter().find(|service| service.name.eq_ignore_ascii_case(name)) else {
        return (("indeterminate", vec!["unknown-service"]), prefix);
    };
    if governing.as_ref().is_some_and(|governing| governing.services.contains(&service.name.as_str())) {
        return (("confirmed", vec!["address"]), prefix);
    }
    let mut reasons = Vec::new();
    reasons.extend(service.exhaustive.then_some("exhaustive"));
    reasons.extend(governing.is_some_and(|governing| governing.exclusive).then_some("exclusive"));
    ((if reasons.is_empty() { "unconfirmed" } else { "refuted" }, reasons), prefix)
}
