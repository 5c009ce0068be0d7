//! The one place where the audit asks the core for a verdict, and what it keeps of the answer.

use std::net::IpAddr;

use sailcheck_core::{
    Action, Bundle, Count, Counter, Hosts, Inquiry, Need, Outcome, Reason, Rule, RuleAction, Service, Timestamp,
    Verdict, VerdictKey,
};

use crate::formats::LoggedVerdict;

/// The core's categories for scripts and for crawlers that the catalogue does not know.
pub const SCRIPT_CATEGORY: &str = "tool";
pub const UNKNOWN_CATEGORY: &str = "unknown";

/// The status of a request that is over a limit.
pub const OVER_LIMIT_STATUS: u16 = 429;

/// Whether a verdict is about a script or an unknown crawler. Such a request claims no name, and has no outcome to show.
pub fn is_generic(origin: Option<&str>, category: Option<&str>) -> bool {
    origin.is_none() && matches!(category, Some(SCRIPT_CATEGORY | UNKNOWN_CATEGORY))
}

/// What a line says of a request that makes a claim.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    pub user_agent: &'a [u8],
    /// Perhaps with its port. Empty if the log does not have it.
    pub host: &'a [u8],
    /// The path with its query.
    pub target: &'a [u8],
    pub address: Option<IpAddr>,
    /// Seconds since the Unix epoch.
    pub time: Option<i64>,
    /// What the server really answered, and the size of that.
    pub status: Option<u16>,
    pub bytes: Option<u64>,
}

#[derive(Clone, Copy, Default)]
pub struct Judged {
    /// The verdict, if the request is within every limit.
    pub key: VerdictKey,
    /// Whether reverse DNS could change the verdict.
    pub needs_dns: bool,
    /// The observed limit and the enforced limit that count the request.
    pub limits: [Option<Limit>; 2],
}

/// A limit that counts a request, by its index among the rules, and the counter on which it does.
pub type Limit = (usize, Counter);

/// The verdict on a line, expiry aside. `inquiry` has read its `User-Agent`. A log holds no signatures.
pub fn judge(inquiry: &mut Inquiry<&Bundle>, request: &Request<'_>, hosts: &Hosts) -> Judged {
    let (mut needs_dns, mut limits) = (false, [None; 2]);
    inquiry.supply_client(request.address, Timestamp::EARLIEST);
    loop {
        match inquiry.verdict() {
            // Mentions are not looked up: feed readers that say `like Googlebot` come from thousands of addresses.
            Ok(verdict) => return Judged { key: verdict.key(), needs_dns: needs_dns && !verdict.is_mention(), limits },
            Err(Need::Dns(_)) => {
                needs_dns = true;
                inquiry.supply_hosts(hosts.clone());
            }
            Err(Need::Count(counter)) => {
                if let Some(rule) = inquiry.counting_rule() {
                    limits[usize::from(!rule.is_observed())] = Some((rule.index(), counter));
                }
                inquiry.supply_count(Count::Within);
            }
            Err(Need::Message) => inquiry.supply_unsigned(),
            Err(_) => inquiry.supply_target(request.host, request.target),
        }
    }
}

fn is_limit(rule: &Rule<'_>) -> bool {
    rule.action() == RuleAction::Limit
}

/// The claims of a header, ready for [`judge`]. `None` if it names no pinned service.
pub fn claims_of<'b>(bundle: &'b Bundle, user_agent: &[u8]) -> Option<Inquiry<&'b Bundle>> {
    let mut inquiry = Inquiry::new(bundle, user_agent);
    inquiry.supply_unsigned();
    // Only a claim needs more than its header for a verdict.
    inquiry.verdict().is_err().then_some(inquiry)
}

/// Whether the header only says that it is like a service. Such a request counts under no outcome.
pub fn is_mere_mention(is_mention: bool, outcome: Outcome) -> bool {
    is_mention && outcome != Outcome::Confirmed
}

/// The crawler that a verdict is about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Crawler {
    pub origin: Option<String>,
    pub name: String,
    pub category: Option<String>,
}

impl Crawler {
    pub fn of(service: Service<'_>) -> Self {
        let category = service.category().map(String::from);
        Self { origin: (!service.is_generic()).then(|| service.origin().into()), name: service.name().into(), category }
    }

    pub fn is_generic(&self) -> bool {
        is_generic(self.origin.as_deref(), self.category.as_deref())
    }
}

/// A verdict in the report's own terms. It comes from the bundle or from a line of the decision log.
pub struct Decision {
    pub crawler: Crawler,
    pub outcome: Outcome,
    pub reasons: Vec<String>,
    pub is_mere_mention: bool,
    /// The rule that decides. The bundle's limits are left out, since they are replayed apart.
    pub rule: Option<String>,
    /// A rule with `mode = "observe"` of its own that matches.
    pub observed: Option<String>,
    pub is_rejected: bool,
    /// The status of the rejection, where the verdict says it.
    pub status: Option<u16>,
    /// Why an unconfirmed claim is not refuted, as a clause.
    pub why_not_refuted: Option<&'static str>,
    pub is_logged: bool,
}

impl Decision {
    /// `None` without a claim.
    pub fn of(verdict: &Verdict<'_>) -> Option<Self> {
        let is_rejected = verdict.action() == Action::Reject;
        Some(Self {
            crawler: Crawler::of(verdict.service()?),
            outcome: verdict.outcome(),
            reasons: verdict.reasons().iter().map(|reason| reason.as_str().into()).collect(),
            is_mere_mention: is_mere_mention(verdict.is_mention(), verdict.outcome()),
            rule: verdict.rule().filter(|rule| !is_limit(rule)).map(|rule| rule.name().into()),
            observed: verdict.observed().map(|rule| rule.name().into()),
            is_rejected,
            status: verdict.status(),
            why_not_refuted: verdict.why_not_refuted(),
            is_logged: false,
        })
    }

    /// `None` without a claim.
    pub fn as_logged(verdict: &LoggedVerdict, bundle: &Bundle) -> Option<Self> {
        let LoggedVerdict {
            outcome,
            origin,
            service,
            category,
            reasons,
            rule,
            observed,
            status,
            is_mention,
            is_rejected,
        } = verdict.clone();
        // The verdict on an impostor names a limit that matches, though that has not rejected it.
        let is_bystander = |name: &String| {
            is_rejected
                && status.is_some_and(|status| status != OVER_LIMIT_STATUS)
                && bundle.rules().any(|rule| is_limit(&rule) && rule.name() == name)
        };
        Some(Self {
            crawler: Crawler { origin, name: service?, category },
            outcome,
            reasons: reasons.iter().flat_map(|reasons| reasons.split(',')).map(String::from).collect(),
            is_mere_mention: is_mere_mention(is_mention, outcome),
            rule: rule.filter(|name| !is_bystander(name)),
            observed,
            is_rejected,
            status: None,
            why_not_refuted: None,
            is_logged: true,
        })
    }

    pub fn has(&self, reason: Reason) -> bool {
        self.reasons.iter().any(|name| name == reason.as_str())
    }
}
