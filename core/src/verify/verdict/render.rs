//! A verdict as a header and as JSON.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Serialize, Serializer};

use super::{Evidence, ExplainedClaim, Explanation, Reason, Verdict};
use crate::{Prefix, Service, SignatureStatus};

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Field<'b> {
    Text(Option<&'b str>),
    Reasons(&'static [Reason]),
    Flag(bool),
    Status(Option<u16>),
}

impl<'b> Verdict<'b> {
    /// The value of [`VERDICT_HEADER`](crate::VERDICT_HEADER): an item of RFC 9651, without its empty parameters.
    ///
    /// Loading a bundle refuses any origin, name or category that would need an escape here.
    pub fn header(&self) -> String {
        let mut header = String::with_capacity(160);
        let mut push = |parts: &[&str]| push_all(&mut header, parts);
        for &(name, field) in &self.fields() {
            match (name, field) {
                ("outcome", Field::Text(Some(outcome))) => push(&[outcome]),
                ("action", _) | ("evidence", Field::Text(Some("address"))) => {}
                (_, Field::Text(Some(text))) => push(&[";", name, "=\"", text, "\""]),
                (_, Field::Flag(true)) => push(&[";", name]),
                (_, Field::Reasons([first, others @ ..])) => {
                    push(&[";", name, "=\"", first.as_str()]);
                    others.iter().for_each(|reason| push(&[" ", reason.as_str()]));
                    push(&["\""]);
                }
                _ => {}
            }
        }
        header
    }

    /// The verdict as a JSON object.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    #[inline(never)]
    fn fields(&self) -> [(&'static str, Field<'b>); 13] {
        let service = self.service();
        [
            ("outcome", Field::Text(Some(self.outcome().as_str()))),
            ("origin", Field::Text(service.and_then(origin))),
            ("service", Field::Text(service.map(|service| service.name()))),
            ("category", Field::Text(service.and_then(|service| service.category()))),
            ("reasons", Field::Reasons(self.reasons())),
            ("mention", Field::Flag(self.is_mention())),
            ("action", Field::Text(Some(self.action().as_str()))),
            ("evidence", Field::Text(self.evidence().map(Evidence::as_str))),
            ("rule", Field::Text(self.rule().map(|rule| rule.name()))),
            ("signature", Field::Text(self.signature().map(SignatureStatus::as_str))),
            ("signer", Field::Text(self.signer())),
            ("status", Field::Status(self.status())),
            ("observed", Field::Text(self.observed().map(|rule| rule.name()))),
        ]
    }
}

#[inline(never)]
fn push_all(text: &mut String, parts: &[&str]) {
    parts.iter().for_each(|part| text.push_str(part));
}

impl Explanation<'_> {
    /// The verdict's JSON object with `claims` added, on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

#[derive(Serialize)]
struct ExplanationFields<'a> {
    #[serde(flatten)]
    verdict: Verdict<'a>,
    claims: Vec<ClaimFields<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClaimFields<'a> {
    origin: Option<&'a str>,
    service: &'a str,
    outcome: &'a str,
    reasons: &'static [Reason],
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
            reasons: claim.reasons(),
            mention: claim.mention,
            governing_prefix: claim.governing_prefix,
            expires: claim.expires.map(|expires| expires.to_string()),
        }
    }
}

impl Serialize for Verdict<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields())
    }
}

impl Serialize for Explanation<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let claims = self.claims.iter().map(ClaimFields::from).collect();
        ExplanationFields { verdict: self.verdict, claims }.serialize(serializer)
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

fn origin(service: Service<'_>) -> Option<&str> {
    (!service.is_generic()).then(|| service.origin())
}
