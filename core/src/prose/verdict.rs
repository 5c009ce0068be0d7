//! A verdict in words that a site's operator understands.

use alloc::{format, string::String, string::ToString, vec::Vec};

use crate::pack::site::{EMPTY_USER_AGENT, UNKNOWN_CRAWLER};
use crate::verify::verdict::Finding;
use crate::{ExplainedClaim, Explanation, Outcome, Rule, RuleAction, Verdict};

impl Explanation<'_> {
    /// What happens to the request, and why, in one sentence.
    pub fn consequence(&self) -> String {
        let verdict = &self.verdict;
        match (verdict.status(), verdict.rejecting_rule()) {
            (Some(status), Some(rule)) if rule.redirect().is_some() => {
                format!("The request is redirected with status {status}, by that rule.")
            }
            (Some(status), Some(_)) => format!("The request is rejected with status {status}, by that rule."),
            (Some(_), None) => {
                "The request is rejected with status 403, because this service is in enforce mode.".into()
            }
            (None, _) => verdict.why_passed_on().into(),
        }
    }

    /// Which rules matched and why, in one sentence each.
    pub fn rule_sentences(&self) -> Vec<String> {
        let verdict = &self.verdict;
        let deciding = verdict.rule().filter(|rule| rule.action() != RuleAction::Limit);
        let mut rules: Vec<_> = self.limits.iter().copied().chain(verdict.observed()).chain(deciding).collect();
        rules.sort_by_key(Rule::index);
        rules.dedup_by_key(|rule| rule.index());
        rules.into_iter().map(|rule| verdict.rule_sentence(rule)).collect()
    }
}

impl Verdict<'_> {
    fn why_passed_on(&self) -> &'static str {
        let service = self.service();
        let rule_is_enforced = self.rule().zip(service).is_some_and(|(rule, service)| rule.is_enforced_for(service));
        match (self.rule().map(|rule| rule.action()), self.outcome()) {
            (Some(RuleAction::Reject), _) if rule_is_enforced => {
                "The request is passed on: its path is exempt from every rule."
            }
            (Some(RuleAction::Reject), _) => "The request is passed on. In enforce mode that rule would reject it.",
            (Some(RuleAction::Grant), _) => {
                "The request is passed on with the privilege of that rule, and its response is kept from shared caches."
            }
            (Some(RuleAction::Allow), _) => "The request is passed on, by that rule.",
            (Some(RuleAction::Limit), _) if rule_is_enforced => {
                "The request is passed on, unless it is over that limit. An exempt path is never counted."
            }
            (Some(RuleAction::Limit), _) => "The request is passed on. In enforce mode that limit would count it.",
            (_, Outcome::NoClaim) => {
                "The User-Agent names no configured crawler, so the request is passed on like any other."
            }
            (_, Outcome::Confirmed) => "The request is passed on, and may have the privileges of this service.",
            (_, Outcome::Refuted) if self.is_mention() => {
                "The request is passed on without privileges: it only says that it is like this crawler."
            }
            (_, Outcome::Refuted) if service.is_some_and(|service| service.is_enforced()) => {
                "The request is passed on without privileges: the policy exempts it from rejection."
            }
            (_, Outcome::Refuted) => {
                "The request is passed on without privileges. In enforce mode it would be rejected, unless it is \
                 exempt."
            }
            _ => "The request is passed on without privileges, because the claim is not confirmed.",
        }
    }

    fn rule_sentence(&self, rule: Rule<'_>) -> String {
        let subject = self.service().filter(|&service| rule.is_about(service)).map(|service| {
            let (name, relation, outcome) = (service.name(), rule.relation_to(service), self.outcome().as_str());
            match service.category().filter(|_| relation.is_in_category) {
                Some(category) => format!("{name} is in the category {category}; the claim is {outcome}"),
                None if relation.names_nobody => {
                    format!("it applies to every configured crawler; the claim is {outcome}")
                }
                None => format!("it names {name}; the claim is {outcome}"),
            }
        });
        let subject = subject.unwrap_or("it applies to another crawler that the request names".into());
        let conditions = if rule.conditions().is_empty() { "it applies to every path" } else { rule.conditions() };
        let role = match (rule.is_observed(), rule.action()) {
            (true, _) => "matches, and is only observed",
            (false, RuleAction::Limit) => "is the limit that would count the request",
            (false, _) => "is the first that matches",
        };
        format!("The rule {} ({}) {role}: {subject}; {conditions}.", rule.name(), rule.action().as_str())
    }

    /// Why an unconfirmed claim is not refuted, as a clause.
    pub fn why_not_refuted(&self) -> Option<&'static str> {
        let finding = self.key().finding;
        if finding == Finding::Unlisted && self.service()?.has_complete_evidence() {
            Some("reverse DNS, which would decide, gave no answer")
        } else {
            finding.why_not_refuted()
        }
    }
}

impl Finding {
    fn why_not_refuted(self) -> Option<&'static str> {
        Some(match self {
            Self::Unlisted => "nothing says that the list is complete",
            Self::Doubted => "the latest version of its list is held back, so the list refutes nothing for now",
            Self::Strayed => "the address belongs to another of the operator's crawlers",
            Self::Unresolved => "its operator does not promise that reverse DNS covers all of its addresses",
            Self::Unsigned => "only a signature can confirm it, and a missing or bad one refutes nothing",
            Self::NameOnly => "its operator publishes no way to verify it",
            _ => return None,
        })
    }
}

impl ExplainedClaim<'_> {
    /// The finding and its grounds, in one sentence.
    pub fn sentence(&self) -> String {
        let name = self.service.name();
        match (self.service.is_generic(), name) {
            (true, EMPTY_USER_AGENT) => return "This counts as a script: it sends no User-Agent.".into(),
            (true, UNKNOWN_CRAWLER) => return "This calls itself a crawler, by a name that is not configured.".into(),
            (true, _) => return format!("This counts as a script: it names {name}, which anyone can use."),
            (false, _) => {}
        }
        let conclusion = match self.outcome() {
            Outcome::Confirmed => "This is",
            Outcome::Refuted if self.finding == Finding::AssumedExhaustive => "This is assumed not to be",
            Outcome::Refuted => "This is not",
            Outcome::Unconfirmed => "This may or may not be",
            Outcome::Indeterminate | Outcome::NoClaim => "We cannot tell whether this is",
        };
        format!("{conclusion} {name}: {}.", self.grounds())
    }

    fn grounds(&self) -> String {
        let (name, origin) = (self.service.name(), self.service.origin());
        let prefix = self.governing_prefix.map(|prefix| prefix.to_string()).unwrap_or_default();
        let only_listed = || {
            format!(
                "{origin} states that {name} sends only from the addresses that it lists, and this is not one of them"
            )
        };
        let doubt = self.finding.why_not_refuted().unwrap_or_default();
        let unnamed = || format!("reverse DNS gives the address no name of {origin} that resolves back to it");
        match self.finding {
            Finding::Listed => format!("the address lies in {prefix}, which {origin} lists for it"),
            Finding::Resolved => format!("reverse DNS gives the address a name of {origin}, which resolves back to it"),
            Finding::Signed => format!("the request is signed with a key that {origin} publishes"),
            Finding::Exhaustive => only_listed(),
            Finding::Exclusive => {
                format!("the address lies in {prefix}, and {origin} states that {name} does not send from there")
            }
            Finding::ExhaustiveAndExclusive => {
                format!("{}; it also states that {name} does not send from {prefix}", only_listed())
            }
            Finding::AssumedExhaustive => {
                format!("{origin} does not list the address, and this site treats its lists as complete")
            }
            Finding::FailedVerification if self.service.has_addresses() => {
                format!("the address is on no list, and {}", unnamed())
            }
            Finding::FailedVerification => unnamed(),
            Finding::Unlisted if self.service.has_complete_evidence() => {
                format!(
                    "{origin} does not list the address for it, and reverse DNS, which would decide, gave no answer"
                )
            }
            Finding::Unlisted | Finding::Doubted => format!("{origin} does not list the address for it, and {doubt}"),
            Finding::Unresolved => format!("{}, but {doubt}", unnamed()),
            Finding::Strayed | Finding::Unsigned | Finding::NameOnly => doubt.into(),
            Finding::Expired => match self.expires {
                Some(expires) => format!("our copy of what {origin} publishes expired at {expires}"),
                None => format!(
                    "it is not known when our copy of what {origin} publishes was fetched, so the copy counts as \
                     expired"
                ),
            },
            Finding::UnknownService => format!("the document of {origin} does not list that name"),
            Finding::NoAddress => {
                "the client's address is unknown, because the given address is missing, malformed or not \
                 public, or may belong to a CDN or to this site's proxy"
                    .into()
            }
            Finding::NoDns => "only reverse DNS could tell, and it was not asked or gave no answer".into(),
            Finding::NoDocument | Finding::NoBundle | Finding::NoClaim => {
                format!("a document or list of {origin} has not been fetched yet")
            }
        }
    }

    /// The section of the draft that the finding rests on. `None` where it rests on a ruling of ours.
    pub fn section(&self) -> Option<&'static str> {
        match self.finding {
            Finding::Listed | Finding::Unlisted => Some("7"),
            Finding::Exhaustive | Finding::Exclusive | Finding::ExhaustiveAndExclusive => Some("7"),
            Finding::Expired => Some("5"),
            _ => None,
        }
    }
}
