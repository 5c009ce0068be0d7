//! A site's robots.txt, read line by line for each request.

use super::rules::fits;
use super::{Claim, CopyState, Request, Site};

/// One entry of `[[robots]]`, with its file.
#[derive(Debug)]
pub struct Robots {
    /// `None` for every host.
    pub host: Option<&'static str>,
    pub groups: Vec<Group>,
    pub state: CopyState,
}

#[derive(Debug)]
pub struct Group {
    pub names: Vec<String>,
    /// Each has `Allow` or `Disallow`, and a pattern. There is at least one.
    pub lines: Vec<(&'static str, &'static str)>,
}

impl Site {
    /// `claims` are all of the request's, each with its directness.
    pub(super) fn is_disallowed(&self, claim: &Claim, claims: &[(Claim, u8)], request: &Request<'_>) -> bool {
        let host = request.host.split(':').next().unwrap().trim_end_matches('.').to_lowercase();
        let host = if host.contains('@') { "" } else { &host };
        let entry = |holds: &dyn Fn(&str) -> bool| self.robots.iter().find(|robots| robots.host.is_some_and(holds));
        let robots = entry(&|own| own == host)
            .or_else(|| entry(&|own| own.strip_prefix('*').is_some_and(|domain| host.ends_with(domain))))
            .or_else(|| self.robots.iter().find(|robots| robots.host.is_none()));
        let Some(robots) = robots.filter(|robots| robots.state == CopyState::Held) else { return false };
        let origin = |claim: &Claim| self.entry_of(&claim.name).map(|entry| entry.origin);
        let names = claims.iter().filter(|(_, directness)| *directness == 0).map(|(other, _)| other);
        let senders = names.filter(|other| other.outcome == "confirmed" || origin(other) == origin(claim));
        senders.chain([claim]).all(|sender| robots.forbids(&sender.name, origin(sender).is_some(), request.target))
    }
}

impl Robots {
    fn forbids(&self, name: &str, obeys_everyones_group: bool, target: &str) -> bool {
        let lines_for = |name: &str| {
            let groups =
                self.groups.iter().filter(|group| group.names.iter().any(|own| own.eq_ignore_ascii_case(name)));
            groups.flat_map(|group| group.lines.clone()).collect::<Vec<_>>()
        };
        let mut lines = lines_for(name);
        if lines.is_empty() && obeys_everyones_group {
            lines = lines_for("*");
        }
        let decoded = target.replace("%2F", "/").replace("%73", "s");
        let matching = lines.into_iter().filter(|(key, value)| {
            let pattern = value.strip_suffix('$').map_or(format!("{value}*"), String::from);
            let matches = |text: &str| fits(pattern.as_bytes(), text.as_bytes());
            !value.is_empty() && (matches(target) || *key == "Allow" && matches(&decoded))
        });
        let longest = matching.max_by_key(|&(key, value)| (value.len(), key == "Allow"));
        target.starts_with('/') && target != "/robots.txt" && longest.is_some_and(|(key, _)| key == "Disallow")
    }
}
