//! A naive model that follows the draft and the manual line by line. It shares no code with the core.

mod document;
mod evidence;
mod robots;
mod rules;
mod tokens;

use std::net::IpAddr;

use ipnet::IpNet;

pub use document::{Document, PrefixSet, Service};
pub use evidence::{CopyState, Entry};
pub use robots::{Group, Robots};
pub use rules::{Rule, fits, resolved};

/// The one tool that the model knows, and the name of an empty header.
pub const TOOL: &str = "curl";
const NO_USER_AGENT: &str = "no-user-agent";

#[derive(Debug, Default)]
pub struct Site {
    pub entries: Vec<Entry>,
    /// The policy's mode, which scripts have.
    pub enforce: bool,
    pub exempt_tokens: Vec<String>,
    pub proxies: Vec<IpNet>,
    pub proxy_list: Option<(Vec<IpNet>, CopyState)>,
    pub cdns: Vec<IpNet>,
    pub rules: Vec<Rule>,
    pub robots: Vec<Robots>,
}

#[derive(Debug, Default)]
pub struct Request<'r> {
    pub address: Option<IpAddr>,
    pub user_agent: &'r [u8],
    pub host: &'r str,
    pub target: &'r str,
    /// The address's names, each with its status. `None` where DNS failed.
    pub dns: Option<&'r [(String, &'r str)]>,
    /// The entry whose signer `Signature-Agent` names, and whether the signature is valid.
    pub agent: Option<(usize, bool)>,
    /// Whether every limit's counter is spent.
    pub is_over_limits: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub name: String,
    pub mention: bool,
    pub outcome: &'static str,
    pub reasons: Vec<&'static str>,
    pub evidence: Option<&'static str>,
    /// Only in a document.
    pub governing_prefix: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Explanation {
    pub claims: Vec<Claim>,
    pub verdict: Option<Verdict>,
}

/// Rules are known by their index.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub name: String,
    pub rule: Option<usize>,
    pub observed: Option<usize>,
    pub status: Option<u16>,
}

/// A claim with what the rules say of it.
struct Ruled<'c> {
    claim: &'c Claim,
    /// Lower says more: a name, a signature, a bare `Signature-Agent`, a script, a mention.
    directness: u8,
    /// The matching rules up to the one that ends the search.
    matching: Vec<usize>,
    deciding: Option<usize>,
    limit: Option<usize>,
    status: Option<u16>,
}

impl Site {
    pub fn explain(&self, request: &Request<'_>) -> Explanation {
        let claims = self.claims(request);
        let ruled: Vec<_> = claims
            .iter()
            .map(|(claim, directness)| {
                self.rule_on(claim, *directness, self.is_disallowed(claim, &claims, request), request)
            })
            .collect();
        let verdict = self.verdict(&ruled, request);
        Explanation { claims: claims.into_iter().map(|(claim, _)| claim).collect(), verdict }
    }

    fn claims(&self, request: &Request<'_>) -> Vec<(Claim, u8)> {
        let has_tools = self.rules.iter().any(|rule| rule.categories.contains(&"tool"));
        let mut named: Vec<(&str, u8)> = Vec::new();
        for (start, token) in tokens::tokens(request.user_agent) {
            let trimmed = token.trim_matches(|c: char| !c.is_ascii_alphanumeric());
            let is_mention = tokens::is_mention(&request.user_agent[..start]);
            match self.name_of(token).or_else(|| self.name_of(trimmed)) {
                Some(name) => named.push((name, if is_mention { 4 } else { 0 })),
                None if has_tools && !is_mention && trimmed.eq_ignore_ascii_case(TOOL) => named.push((TOOL, 3)),
                None => {}
            }
        }
        if has_tools && request.user_agent.trim_ascii().is_empty() {
            named.push((NO_USER_AGENT, 3));
        }
        let agent = request.agent.map(|(entry, is_valid)| (&self.entries[entry].names, is_valid));
        if let Some((names, is_valid)) = agent
            && !named.iter().any(|&(name, directness)| directness == 0 && names.iter().any(|own| own == name))
        {
            named.push((&names[0], if is_valid { 1 } else { 2 }));
        }
        if named.iter().any(|&(_, directness)| directness < 3) {
            named.retain(|&(_, directness)| directness != 3);
        }
        let mut claims: Vec<(Claim, u8)> = Vec::new();
        for &(name, _) in &named {
            if claims.iter().all(|(claim, _)| claim.name != name) {
                let directness = named.iter().filter(|other| other.0 == name).map(|other| other.1).min().unwrap();
                let is_signed = agent.is_some_and(|(names, is_valid)| is_valid && names.iter().any(|own| own == name));
                claims.push((self.judge(name, directness, is_signed, request), directness));
            }
        }
        claims
    }

    fn judge(&self, name: &str, directness: u8, is_signed: bool, request: &Request<'_>) -> Claim {
        let bare = |outcome, reasons, evidence| Claim {
            name: name.into(),
            mention: false,
            outcome,
            reasons,
            evidence,
            governing_prefix: None,
        };
        match (directness, self.entry_of(name)) {
            (0 | 4, Some(entry)) => Claim { mention: directness == 4, ..entry.judge(self, name, is_signed, request) },
            (1, _) => bare("confirmed", vec![], Some("signature")),
            (2, _) => bare("unconfirmed", vec![], None),
            _ => bare("unconfirmed", vec!["name-only"], None),
        }
    }

    fn rule_on<'c>(&self, claim: &'c Claim, directness: u8, is_disallowed: bool, request: &Request<'_>) -> Ruled<'c> {
        let mut ruled = Ruled { claim, directness, matching: vec![], deciding: None, limit: None, status: None };
        let matches = |rule: &Rule| rule.matches(self, claim, request) && (is_disallowed || !rule.robots_txt);
        for (index, rule) in self.rules.iter().enumerate().filter(|(_, rule)| matches(rule)) {
            ruled.matching.push(index);
            if rule.mode != Some("observe") && rule.action == "limit" {
                ruled.limit.get_or_insert(index);
            } else if rule.mode != Some("observe") {
                ruled.deciding = Some(index);
                break;
            }
        }
        let is_exempt_token = |token: &str| self.exempt_tokens.iter().any(|exempt| exempt.eq_ignore_ascii_case(token));
        let has_exempt_token = tokens::tokens(request.user_agent).iter().any(|(_, token)| is_exempt_token(token));
        let is_rejected = match ruled.deciding {
            Some(rule) => self.rules[rule].action == "reject" && self.enforces(Some(rule), claim),
            None => claim.outcome == "refuted" && !claim.mention && !has_exempt_token && self.enforces(None, claim),
        };
        let status = ruled.deciding.and_then(|rule| self.rules[rule].status).unwrap_or(403);
        ruled.status = (is_rejected && request.target != "/robots.txt").then_some(status);
        ruled
    }

    fn verdict(&self, all: &[Ruled<'_>], request: &Request<'_>) -> Option<Verdict> {
        let action = |ruled: &Ruled<'_>| ruled.deciding.map_or("", |rule| self.rules[rule].action);
        let origin = |claim: &Claim| self.entry_of(&claim.name).map(|entry| entry.origin);
        let is_impostor = |ruled: &Ruled<'_>| {
            let mut names = all.iter().filter(|other| other.directness == 0 && other.claim.outcome == "confirmed");
            let is_vouched_for = names.any(|other| origin(other.claim) == origin(ruled.claim));
            ruled.claim.outcome == "refuted" && !ruled.claim.mention && !is_vouched_for
        };
        let is_admitted =
            all.iter().any(|one| one.claim.outcome == "confirmed" && matches!(action(one), "allow" | "grant"));
        let counts =
            |one: &&Ruled<'_>| !(is_admitted && self.entry_of(&one.claim.name).is_none_or(Entry::is_name_only));
        let best = |holds: &dyn Fn(&Ruled<'_>) -> bool| {
            all.iter().filter(counts).filter(|one| holds(one)).min_by_key(|one| {
                let order = ["confirmed", "refuted", "indeterminate", "unconfirmed"].map(|it| it != one.claim.outcome);
                (one.directness, !is_impostor(one), order, one.status.is_none())
            })
        };
        // A second name opens no door: any claim that is turned away gives the verdict.
        let chosen = best(&|one| one.status.is_some() && action(one) == "reject")
            .or_else(|| best(&|one| one.status.is_some() && is_impostor(one)))
            .or_else(|| best(&|one| action(one) == "reject"))
            .or_else(|| best(&|_| true))?;
        let counted = if chosen.limit.is_some() { chosen } else { best(&|one| one.limit.is_some()).unwrap_or(chosen) };
        let is_over = request.is_over_limits && chosen.status.is_none() && request.target != "/robots.txt";
        let first_observed = |ruled: &Ruled<'_>, takes_limits: bool| {
            let mut observed = ruled.matching.iter().copied().filter(|&rule| self.rules[rule].mode == Some("observe"));
            observed.find(|&rule| takes_limits || self.rules[rule].action != "limit")
        };
        let observed_limit =
            first_observed(counted, true).filter(|&rule| is_over && self.rules[rule].action == "limit");
        let observed = observed_limit.or(first_observed(chosen, false));
        Some(match counted.limit.filter(|&limit| is_over && self.enforces(Some(limit), counted.claim)) {
            Some(limit) => Verdict { name: counted.claim.name.clone(), rule: Some(limit), observed, status: Some(429) },
            None => Verdict {
                name: chosen.claim.name.clone(),
                rule: chosen.deciding.or(chosen.limit),
                observed,
                status: chosen.status,
            },
        })
    }

    fn enforces(&self, rule: Option<usize>, claim: &Claim) -> bool {
        let by_name = self.entry_of(&claim.name).map_or(self.enforce, |entry| entry.enforce);
        rule.and_then(|rule| self.rules[rule].mode).map_or(by_name, |mode| mode == "enforce")
    }

    fn name_of(&self, token: &str) -> Option<&str> {
        self.entries
            .iter()
            .flat_map(|entry| &entry.names)
            .map(String::as_str)
            .find(|name| name.eq_ignore_ascii_case(token))
    }

    /// `None` for a script.
    fn entry_of(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.names.iter().any(|own| own == name))
    }

    fn is_private(&self, address: IpAddr) -> bool {
        ["10.0.0.0/8", "fe80::/10"].iter().any(|block| block.parse::<IpNet>().unwrap().contains(&address))
    }

    fn is_proxy(&self, address: IpAddr) -> bool {
        let listed = self.proxy_list.iter().filter(|(_, state)| *state != CopyState::Missing).flat_map(|list| &list.0);
        self.proxies.iter().chain(listed).any(|prefix| prefix.contains(&address))
    }

    fn is_cdn(&self, address: IpAddr) -> bool {
        self.cdns.iter().any(|prefix| prefix.contains(&address))
    }

    fn knows_its_proxies(&self) -> bool {
        self.proxy_list.iter().all(|(_, state)| *state == CopyState::Held)
    }
}
