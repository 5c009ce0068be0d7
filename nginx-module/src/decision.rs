//! A verdict and its response, whether the worker or `serve` decided it.

use std::borrow::Cow;

use sailcheck_core::{Outcome, Response, Verdict};

pub struct Decision {
    /// The value of the verdict's header.
    pub verdict: Cow<'static, str>,
    pub treatment: Treatment,
}

pub enum Treatment {
    Pass,
    /// The response must never reach another visitor.
    Grant,
    Reject(Rejection),
}

pub struct Rejection {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

type Getter = fn(&Decision) -> Option<&str>;

/// nginx's variables, by name.
pub const VARIABLES: [(&str, Getter); 6] = [
    ("sailcheck_verdict", |decision| Some(&decision.verdict)),
    ("sailcheck_outcome", |decision| Some(decision.outcome())),
    ("sailcheck_service", |decision| decision.parameter("service")),
    ("sailcheck_category", |decision| decision.parameter("category")),
    ("sailcheck_rule", |decision| decision.parameter("rule")),
    ("sailcheck_grant", Decision::grant),
];

impl Decision {
    pub const NO_CLAIM: Self = Self { verdict: Cow::Borrowed(Outcome::NoClaim.as_str()), treatment: Treatment::Pass };

    pub fn of(verdict: &Verdict<'_>, response: Response) -> Self {
        let treatment = match response {
            Response::Pass => Treatment::Pass,
            Response::Private { .. } => Treatment::Grant,
            Response::Reject { status, headers, body } => {
                Treatment::Reject(Rejection { status, headers, body: body.into() })
            }
        };
        Self { verdict: verdict.header().into(), treatment }
    }

    /// The name of the rule, if that rule grants the request.
    pub fn grant(&self) -> Option<&str> {
        matches!(self.treatment, Treatment::Grant).then(|| self.parameter("rule"))?
    }

    pub fn outcome(&self) -> &str {
        self.verdict.split(';').next().unwrap_or_default()
    }

    /// The core quotes every value, and no value holds a quote or an escape.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        let mut pieces = self.verdict.split('"');
        loop {
            let (before, value) = (pieces.next()?, pieces.next()?);
            if before.rsplit(';').next()?.strip_suffix('=') == Some(name) {
                return Some(value);
            }
        }
    }
}
