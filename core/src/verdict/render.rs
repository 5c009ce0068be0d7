//! A verdict as a header, as JSON and as the text of a rejection.
//!
//! Loading a bundle refuses any origin, name or category that would need an escape. So these are
//! written plainly, and the edge carries no serializer.

use alloc::{format, string::String};
use core::fmt::{self, Display, Formatter};

use super::{ExplainedClaim, Explanation, Finding, Reason, Verdict};

/// The header that carries a verdict to the application.
pub const VERDICT_HEADER: &str = "sailcheck-verdict";

impl Verdict<'_> {
    /// The value of [`VERDICT_HEADER`]: an item of RFC 9651, without its empty parameters.
    pub fn header(&self) -> String {
        let mut header = String::from(self.outcome().as_str());
        let mut parameter = |name, value: &str| header.extend([";", name, "=\"", value, "\""]);
        if let Some(service) = self.service {
            parameter("origin", service.origin());
            parameter("service", service.name());
            if let Some(category) = service.category() {
                parameter("category", category);
            }
        }
        if !self.reasons().is_empty() {
            parameter("reasons", &joined(self.reasons(), "", " "));
        }
        if self.mention {
            header.push_str(";mention");
        }
        header
    }

    /// The body of a rejection: one line of plain text that gives the reason.
    pub fn rejection(&self) -> String {
        let (origin, name) = self.service.map_or(("", ""), |service| (service.origin(), service.name()));
        let grounds = match self.finding {
            Finding::AssumedExhaustive => " does not list your address for it.\n",
            _ => " states that it does not send from your address.\n",
        };
        format!("Refused: this request claims to be {name}, but {origin}{grounds}")
    }

    /// The verdict as a JSON object.
    pub fn to_json(&self) -> String {
        format!("{{{}}}", VerdictFields(self))
    }
}

impl Explanation<'_> {
    /// The verdict's JSON object with `claims` added, on one line.
    pub fn to_json(&self) -> String {
        let mut json = format!("{{{},\"claims\":[", VerdictFields(&self.verdict));
        for (index, claim) in self.claims.iter().enumerate() {
            json.extend([if index == 0 { "" } else { "," }, &claim_json(claim)]);
        }
        json + "]}"
    }
}

struct VerdictFields<'a>(&'a Verdict<'a>);

impl Display for VerdictFields<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(verdict) = self;
        write!(
            f,
            r#""outcome":"{}","origin":{},"service":{},"category":{},"reasons":[{}],"mention":{},"action":"{}""#,
            verdict.outcome().as_str(),
            Nullable(verdict.service.map(|service| service.origin())),
            Nullable(verdict.service.map(|service| service.name())),
            Nullable(verdict.service.and_then(|service| service.category())),
            joined(verdict.reasons(), "\"", ","),
            verdict.mention,
            verdict.action.as_str(),
        )
    }
}

fn claim_json(claim: &ExplainedClaim<'_>) -> String {
    format!(
        r#"{{"origin":"{}","service":"{}","outcome":"{}","reasons":[{}],"mention":{},"governingPrefix":{},"expires":{}}}"#,
        claim.service.origin(),
        claim.service.name(),
        claim.outcome().as_str(),
        joined(claim.reasons(), "\"", ","),
        claim.mention,
        Nullable(claim.governing_prefix),
        Nullable(claim.expires),
    )
}

fn joined(reasons: &[Reason], quote: &str, separator: &str) -> String {
    let mut text = String::new();
    for reason in reasons {
        let before = if text.is_empty() { "" } else { separator };
        text.extend([before, quote, reason.as_str(), quote]);
    }
    text
}

/// A JSON string or `null`.
struct Nullable<T>(Option<T>);

impl<T: Display> Display for Nullable<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(value) => write!(f, "\"{value}\""),
            None => f.write_str("null"),
        }
    }
}
