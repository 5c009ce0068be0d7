//! The way from a request to its verdict, step by step.
//!
//! The bundle decides. The steps only put its findings into words, and point to the lines behind them.

use alloc::{format, string::String, string::ToString, vec, vec::Vec};
use core::{fmt, net::IpAddr};

use sailcheck_core::{
    Bundle, ExplainedClaim, ListedService, Outcome, Prefix, Reason, Request, Resolved, client_address,
};
use serde::Serialize;

use super::{Names, Outline, Place, Places};

/// The most claims that are explained, besides the one that decides. A header could make thousands.
pub(super) const MAX_CLAIMS: usize = 8;

/// A verdict and the reasoning behind each claim.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Reasoning {
    #[cfg_attr(feature = "typescript", ts(type = "Outcome"))]
    pub(super) outcome: &'static str,
    reasons: Vec<&'static str>,
    sentence: String,
    consequence: String,
    header: String,
    /// In the order of the header.
    pub(super) claims: Vec<ReasonedClaim>,
    pub(super) more_claims: usize,
    /// The address of the request. `None` if the text is not an IP address.
    address: Option<IpAddr>,
    /// The governing prefix and then each shorter one around it, listed or not: where a map may show the address.
    #[cfg_attr(feature = "typescript", ts(type = "string[]"))]
    pub(super) enclosing_prefixes: Vec<Prefix>,
    /// What the document says about the address, if no claim was checked against the address.
    pub(super) lookup: Option<Step>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(super) struct ReasonedClaim {
    service: String,
    #[cfg_attr(feature = "typescript", ts(type = "Outcome"))]
    outcome: &'static str,
    mention: bool,
    /// Whether the request's verdict is that of this claim.
    pub(super) decides: bool,
    /// Where the header names it.
    pub(super) place: Place,
    pub(super) steps: Vec<Step>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub(super) struct Step {
    title: &'static str,
    /// Names, addresses and keys stand in backticks.
    pub(super) text: String,
    section: Option<&'static str>,
    pub(super) effect: Effect,
    /// The part of the document that the step is about.
    place: Option<Place>,
}

/// What a step does to the claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub(super) enum Effect {
    None,
    Confirms,
    Refutes,
    Stops,
}

impl Step {
    fn new(title: &'static str, section: &'static str, place: Option<Place>, text: String) -> Self {
        Self { title, text, section: Some(section), effect: Effect::None, place }
    }

    fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}

impl Outline {
    /// Explains a request. The bundle must be this document's, from [`sailcheck_core::compile_document`].
    pub fn reasoning(&self, bundle: &Bundle, request: &Request<'_>) -> Reasoning {
        let explanation = bundle.explain(request);
        let verdict = explanation.verdict;
        let decides = |claim: &ExplainedClaim<'_>| {
            verdict.service().is_some_and(|service| service.index() == claim.service.index())
        };
        let header = Places::new(request.user_agent);
        let shown =
            explanation.claims.iter().enumerate().filter(|&(order, claim)| order < MAX_CLAIMS || decides(claim));
        let claims = shown.filter_map(|(_, claim)| {
            let service = self.service_named(claim.service.name())?;
            Some(ReasonedClaim {
                service: claim.service.name().into(),
                outcome: claim.outcome().as_str(),
                mention: claim.mention,
                decides: decides(claim),
                place: header.of(&claim.span),
                steps: self.steps(claim, service, request),
            })
        });
        let claims: Vec<ReasonedClaim> = claims.collect();
        let deciding = explanation.claims.iter().find(|claim| decides(claim));
        let address = client_address(request.address);
        let governing = address.and_then(|address| self.governing(address));
        let is_unjudged = matches!(verdict.outcome(), Outcome::NoClaim) || verdict.reasons().contains(&Reason::Expired);
        Reasoning {
            address,
            enclosing_prefixes: governing
                .into_iter()
                .flat_map(|governing| self_and_enclosing(governing.prefix))
                .collect(),
            lookup: (is_unjudged && address.is_some()).then(|| self.governing_step(governing)),
            outcome: verdict.outcome().as_str(),
            reasons: verdict.reasons().iter().map(|reason| reason.as_str()).collect(),
            sentence: deciding.map_or_else(
                || "The User-Agent names no service of this document, so there is no claim to check.".into(),
                ExplainedClaim::sentence,
            ),
            consequence: explanation.consequence(),
            header: verdict.header(),
            more_claims: explanation.claims.len() - claims.len(),
            claims,
        }
    }

    fn steps(&self, claim: &ExplainedClaim<'_>, service: &ListedService, request: &Request<'_>) -> Vec<Step> {
        let name = &service.name.value;
        let service_place = Some(self.places.of(&service.name.span));
        let claimed = if claim.mention {
            format!("The User-Agent only mentions `{name}`. A mention gets a verdict, but is never rejected.")
        } else {
            format!("The User-Agent names `{name}`.")
        };
        let mut steps = vec![Step::new("Claim", "6", service_place, claimed)];

        if claim.reasons().contains(&Reason::Expired) {
            let text = "The site's copy of the document has expired. An expired copy confirms and refutes nothing.";
            steps.push(Step::new("Expiry", "5", None, text.into()).with_effect(Effect::Stops));
        } else if claim.outcome() == Outcome::Indeterminate {
            steps.push(unusable_address(request.address));
        } else {
            let governing = claim.governing_prefix.and_then(|prefix| self.resolved_as(prefix));
            steps.push(self.governing_step(governing));
            if claim.outcome() == Outcome::Confirmed {
                let text = format!("That prefix is listed for `{name}`, which confirms the claim.");
                steps.push(Step::new("Listed", "7", service_place, text).with_effect(Effect::Confirms));
            } else {
                steps.push(exhaustive_step(claim, service_place));
                steps.extend(governing.map(|governing| self.exclusive_step(claim, governing)));
            }
        }
        steps
    }

    fn governing_step(&self, governing: Option<&Resolved>) -> Step {
        let text = governing.map_or("No prefix of the document contains the address.".into(), |governing| {
            let services = self.names(self.senders_from(&governing.sets));
            let overridden = self.enclosing(governing.prefix).next_back();
            let overridden = overridden.map(|outer| format!(", so `{}` does not apply here", outer.prefix));
            let (prefix, overridden) = (governing.prefix, overridden.unwrap_or_default());
            format!(
                "`{prefix}` is the longest prefix that contains the address{overridden}. It is listed for {services}."
            )
        });
        Step::new("Governing prefix", "4.4.3", governing.and_then(|governing| self.place_of(governing)), text)
    }

    fn exclusive_step(&self, claim: &ExplainedClaim<'_>, governing: &Resolved) -> Step {
        let (name, prefix) = (claim.service.name(), governing.prefix);
        let asserting = governing.sets.iter().filter_map(|&set| self.set(set)).find(|set| set.exclusive);
        match asserting.and_then(|set| set.name.as_ref()).filter(|_| claim.reasons().contains(&Reason::Exclusive)) {
            Some(set) => {
                let text = format!("The set `{}` is exclusive, so `{name}` does not send from `{prefix}`.", set.value);
                Step::new("Exclusive", "7", Some(self.places.of(&set.span)), text).with_effect(Effect::Refutes)
            }
            None => {
                let text = format!("`{prefix}` is not exclusive, so other services may send from it too.");
                Step::new("Not exclusive", "7", self.place_of(governing), text)
            }
        }
    }
}

fn self_and_enclosing(prefix: Prefix) -> impl Iterator<Item = Prefix> {
    (0..=prefix.length()).rev().map(move |length| Prefix::around(prefix.first(), length))
}

fn exhaustive_step(claim: &ExplainedClaim<'_>, place: Option<Place>) -> Step {
    let name = claim.service.name();
    if claim.reasons().contains(&Reason::Exhaustive) {
        let text = format!("`{name}` sends only from its prefixes, and the address is outside them.");
        Step::new("Exhaustive", "7", place, text).with_effect(Effect::Refutes)
    } else {
        Step::new("Not exhaustive", "7", place, format!("`{name}` may also send from addresses that are not listed."))
    }
}

fn unusable_address(text: &[u8]) -> Step {
    let text = match client_address(text) {
        Some(address) => {
            format!("`{address}` is not a public address. It usually belongs to a proxy, not to the client.")
        }
        None => "The request has no valid IP address, so the claim cannot be checked.".to_string(),
    };
    Step { title: "Address", text, section: None, effect: Effect::Stops, place: None }
}

impl fmt::Display for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.shown.split_last(), self.total - self.shown.len()) {
            (None, _) => f.write_str("no service"),
            (Some((only, [])), 0) => write!(f, "`{only}`"),
            (Some((last, others)), 0) => write!(f, "`{}` and `{last}`", others.join("`, `")),
            (_, more) => write!(f, "`{}` and {more} more", self.shown.join("`, `")),
        }
    }
}
