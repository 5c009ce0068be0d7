//! A verdict as a header and as JSON.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Serialize, Serializer};

use super::{Evidence, ExplainedClaim, Explanation, Reason, Verdict};
use crate::{Prefix, Service, SignatureStatus};

impl Verdict<'_> {
    /// The value of [`VERDICT_HEADER`](crate::VERDICT_HEADER): an item of RFC 9651, without its empty parameters.
    ///
    /// Loading a bundle refuses any origin, name or category that would need an escape here.
    pub fn header(&self) -> String {
        let fields = self.fields();
        let reasons = fields.reasons.join(" ");
        let mut header = String::with_capacity(128);
        header.push_str(fields.outcome);
        let parameter = |header: &mut String, name, value: Option<&str>| {
            if let Some(value) = value.filter(|value| !value.is_empty()) {
                header.extend([";", name, "=\"", value, "\""]);
            }
        };
        parameter(&mut header, "origin", fields.origin);
        parameter(&mut header, "service", fields.service);
        parameter(&mut header, "category", fields.category);
        parameter(&mut header, "reasons", Some(&reasons));
        if fields.mention {
            header.push_str(";mention");
        }
        parameter(&mut header, "evidence", fields.evidence.filter(|_| self.evidence() != Some(Evidence::Address)));
        parameter(&mut header, "rule", fields.rule);
        parameter(&mut header, "signature", fields.signature);
        parameter(&mut header, "signer", fields.signer);
        parameter(&mut header, "observed", fields.observed);
        header
    }

    /// The verdict as a JSON object.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    fn fields(&self) -> VerdictFields<'_> {
        let service = self.service();
        VerdictFields {
            outcome: self.outcome().as_str(),
            origin: service.and_then(origin),
            service: service.map(|service| service.name()),
            category: service.and_then(|service| service.category()),
            reasons: names(self.reasons()),
            mention: self.is_mention(),
            action: self.action().as_str(),
            evidence: self.evidence().map(Evidence::as_str),
            rule: self.rule().map(|rule| rule.name()),
            signature: self.signature().map(SignatureStatus::as_str),
            signer: self.signer(),
            status: self.status(),
            observed: self.observed().map(|rule| rule.name()),
        }
    }
}

impl Explanation<'_> {
    /// The verdict's JSON object with `claims` added, on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

#[derive(Serialize)]
struct VerdictFields<'a> {
    outcome: &'a str,
    origin: Option<&'a str>,
    service: Option<&'a str>,
    category: Option<&'a str>,
    reasons: Vec<&'a str>,
    mention: bool,
    action: &'a str,
    evidence: Option<&'a str>,
    rule: Option<&'a str>,
    signature: Option<&'a str>,
    signer: Option<&'a str>,
    status: Option<u16>,
    observed: Option<&'a str>,
}

#[derive(Serialize)]
struct ExplanationFields<'a> {
    #[serde(flatten)]
    verdict: VerdictFields<'a>,
    claims: Vec<ClaimFields<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClaimFields<'a> {
    origin: Option<&'a str>,
    service: &'a str,
    outcome: &'a str,
    reasons: Vec<&'a str>,
    mention: bool,
    governing_prefix: Option<Prefix>,
    expires: Option<String>,
}

impl<'a> From<&ExplainedClaim<'a>> for ClaimFields<'a> {
    fn from(claim: &ExplainedClaim<'a>) -> Self {
        Self {
            origin: origin(claim.service),
            service: claim.service.name(),
            outcome: claim.outcome().as_str(),
            reasons: names(claim.reasons()),
            mention: claim.mention,
            governing_prefix: claim.governing_prefix,
            expires: claim.expires.map(|expires| expires.to_string()),
        }
    }
}

impl Serialize for Verdict<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields().serialize(serializer)
    }
}

impl Serialize for Explanation<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let claims = self.claims.iter().map(ClaimFields::from).collect();
        ExplanationFields { verdict: self.verdict.fields(), claims }.serialize(serializer)
    }
}

fn names(reasons: &[Reason]) -> Vec<&'static str> {
    reasons.iter().map(|reason| reason.as_str()).collect()
}

fn origin(service: Service<'_>) -> Option<&str> {
    (!service.is_generic()).then(|| service.origin())
}
