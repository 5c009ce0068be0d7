//! A site's rules, each tried in turn.

use ipnet::IpNet;

use super::{Claim, Request, Site};

/// As the configuration has it. An empty list is a key that is left out.
#[derive(Debug, Default)]
pub struct Rule {
    pub services: Vec<String>,
    pub categories: Vec<&'static str>,
    pub except: Vec<String>,
    pub outcomes: Vec<&'static str>,
    pub hosts: Vec<&'static str>,
    pub paths: Vec<&'static str>,
    pub query_keys: Vec<&'static str>,
    pub networks: Vec<IpNet>,
    pub robots_txt: bool,
    pub action: &'static str,
    pub mode: Option<&'static str>,
    pub status: Option<u16>,
}

impl Rule {
    pub(super) fn is_a_pass(&self) -> bool {
        matches!(self.action, "allow" | "grant")
    }

    pub(super) fn matches(&self, site: &Site, claim: &Claim, request: &Request<'_>) -> bool {
        let takes = match (self.action, &self.outcomes[..]) {
            ("reject" | "limit", []) => true,
            ("allow", []) => claim.outcome != "refuted",
            ("grant", []) => claim.outcome == "confirmed",
            (_, listed) => listed.contains(&claim.outcome),
        };
        let address = request.address.filter(|&address| !site.is_proxy(address) && !site.is_cdn(address));
        let is_in_network = self.networks.iter().any(|network| address.is_some_and(|own| network.contains(&own)));
        let (path, query) = request.target.split_once('?').unwrap_or((request.target, ""));
        !claim.mention
            && takes
            && self.is_about(site, claim)
            && (self.networks.is_empty() || is_in_network)
            && (self.hosts.is_empty() || self.has_host(request.host))
            && (self.paths.is_empty() || self.has_path(path))
            && (self.query_keys.is_empty() || self.has_query_key(query))
    }

    fn is_about(&self, site: &Site, claim: &Claim) -> bool {
        let entry = site.entry_of(&claim.name);
        let category = entry.map_or("tool", |entry| entry.category);
        let is_about_all = self.services.is_empty() && self.categories.is_empty();
        let is_about = self.services.contains(&claim.name)
            || self.categories.contains(&category)
            || is_about_all && (entry.is_some() || self.is_a_pass());
        is_about && !self.except.iter().any(|word| *word == claim.name || word == category)
    }

    fn has_host(&self, sent: &str) -> bool {
        if sent.contains(['@', ',']) {
            return !self.is_a_pass();
        }
        let host = sent.split(':').next().unwrap().trim_end_matches('.').to_lowercase();
        self.hosts.iter().any(|own| own.strip_prefix('*').map_or(host == *own, |domain| host.ends_with(domain)))
    }

    fn has_path(&self, sent: &str) -> bool {
        if !sent.starts_with('/') {
            return !sent.is_empty() && !self.is_a_pass();
        }
        let readings = [sent.into(), resolved(&sent.replace("%2F", "/"))];
        let is_among = |path: &str| self.paths.iter().any(|own| fits(own.as_bytes(), path.as_bytes()));
        let resembles = |path: &str| is_among(path) || is_among(path.strip_suffix('/').unwrap_or(path));
        match self.is_a_pass() {
            true => readings.iter().all(|path| is_among(path)),
            false => readings.iter().any(|path| resembles(&path.to_lowercase())),
        }
    }

    fn has_query_key(&self, query: &str) -> bool {
        let query = query.replace("%73", "s");
        let query = if self.is_a_pass() { query } else { query.to_lowercase().replace(';', "&").replace("[]", "") };
        query.split('&').any(|parameter| self.query_keys.contains(&parameter.split('=').next().unwrap()))
    }
}

/// Tries every length for each `*`.
pub fn fits(pattern: &[u8], text: &[u8]) -> bool {
    match pattern {
        [] => text.is_empty(),
        [b'*', rest @ ..] => (0..=text.len()).any(|skipped| fits(rest, &text[skipped..])),
        [byte, rest @ ..] => text.first() == Some(byte) && fits(rest, &text[1..]),
    }
}

/// The path without dot segments and repeated slashes.
pub fn resolved(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    kept.extend(["/", "/.", "/.."].iter().any(|end| path.ends_with(end)).then_some(""));
    format!("/{}", kept.join("/"))
}
