//! Joins the resolved sources and the configuration into the site that a bundle is written from.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::config::{EvidenceSpec, Pin, Selection};
use super::resolved::{ResolvedSource, SetLists, WHOLE_LIST, plain_ranges};
use super::robots::Quirks;
use crate::pack::robots::Fallbacks;
use crate::pack::site::{SharedEvidence, Site, SitePolicy, SiteService, SiteSource};
use crate::verify::bundle::records::Completeness;
use crate::{Config, ListedService, NameIndex};

/// `resolved` has one item for each of the configuration's sources.
pub(super) fn assemble(config: &Config, resolved: &[ResolvedSource]) -> Site {
    let mut assembler = Assembler::default();
    resolved.iter().for_each(|source| assembler.add_source(source));
    let services = config.pins.list.iter().map(|pin| assembler.service(pin, fallbacks(config, pin))).collect();
    let settings = &config.policy;
    let cdns = settings.cdns.iter().flat_map(|cdn| &cdn.prefixes);
    let mut robots_hosts =
        Vec::from_iter(config.robots.iter().map(|(host, &source)| (host.clone(), assembler.index(source))));
    // Sort the most specific patterns first, because the first match chooses a host's robots.txt.
    robots_hosts.sort_by_key(|(host, _)| (host.starts_with('*'), usize::MAX - host.len()));
    let policy = SitePolicy {
        space: config.space,
        exempt_paths: settings.exempt_paths.clone(),
        exempt_tokens: settings.exempt_tokens.clone(),
        proxies: plain_ranges(BTreeSet::from_iter(settings.proxies.iter().copied()), 0),
        cdns: plain_ranges(BTreeSet::from_iter(cdns.copied()), 0),
        proxy_lists: settings.proxy_lists.iter().map(|&list| assembler.index(list)).collect(),
        authorities: settings.authorities.clone(),
        asks_dns: config.dns.enabled,
        dns_wait_ms: config.dns.wait_ms,
        robots_hosts,
    };
    Site {
        policy,
        set_lists: assembler.set_lists.lists,
        sources: assembler.sources,
        profiles: config.pins.profiles.clone(),
        evidence: assembler.evidence,
        services,
        rules: config.rules.clone(),
    }
}

/// The robots.txt groups that a crawler falls back to. A site without `[[robots]]` needs none.
fn fallbacks(config: &Config, pin: &Pin) -> Fallbacks {
    let profile = config.pins.profile_of(pin).filter(|_| !config.robots.is_empty());
    profile.map(|profile| Quirks::built_in().fallbacks(&pin.name.value, &profile.category)).unwrap_or_default()
}

#[derive(Default)]
struct Assembler<'c> {
    set_lists: SetLists,
    sources: Vec<SiteSource>,
    /// For each source of the configuration: where its selections start in `sources`, and the
    /// services that it lists with their indexes by name.
    specs: Vec<(usize, &'c [ListedService], NameIndex<'c>)>,
    evidence: Vec<SharedEvidence>,
    /// Indexes into `evidence`. The key is a name's evidence without its document and lists.
    evidence_indexes: BTreeMap<EvidenceSpec, u32>,
}

impl<'c> Assembler<'c> {
    fn add_source(&mut self, resolved: &'c ResolvedSource) {
        let listed = resolved.listed.as_deref().unwrap_or_default();
        let indexes = listed.iter().map(|service| service.name.value.as_str()).collect();
        self.specs.push((self.sources.len(), listed, indexes));
        let numbers: Vec<u32> = resolved.set_lists.iter().map(|sets| self.set_lists.number(sets)).collect();
        for mut source in resolved.selections.iter().cloned() {
            source.addresses.renumber_sets(|own| numbers.get(own as usize).copied().unwrap_or_default());
            self.sources.push(source);
        }
    }

    /// The index in `sources`.
    fn index(&self, selection: Selection) -> u32 {
        self.specs.get(selection.source).map_or(0, |(first, ..)| first + selection.labels) as u32
    }

    fn service(&mut self, Pin { name, profile, evidence, .. }: &Pin, robots: Fallbacks) -> SiteService {
        let mut completeness = match (evidence.lists_exhaustive, evidence.complete) {
            (Some(true), _) => Completeness::Lists,
            (_, true) => Completeness::ListsAndDns,
            (_, false) => Completeness::Partial,
        };
        let mut bindings = Vec::new();
        for &list in &evidence.lists {
            bindings.push((self.index(list), self.set_lists.number(WHOLE_LIST)));
        }
        for &list in &evidence.operator_lists {
            bindings.push((self.index(list), self.set_lists.number(&[])));
        }
        if let Some(document) = evidence.document {
            let spec = self.specs.get(document.source);
            let service = spec.and_then(|(_, listed, indexes)| listed.get(indexes.get(&name.value)? as usize));
            completeness = match service.map(|service| service.exhaustive) {
                Some(true) => Completeness::Document,
                Some(false) => Completeness::Partial,
                None => Completeness::NotInDocument,
            };
            bindings.push((self.index(document), self.set_lists.number(service.map_or(&[], |service| &service.sets))));
        }
        let (name, family, profile) = (name.value.as_str().into(), evidence.family, *profile as u32);
        SiteService { name, family, profile, evidence: self.shared_evidence(evidence), completeness, bindings, robots }
    }

    fn shared_evidence(&mut self, evidence: &EvidenceSpec) -> u32 {
        let (lists, operator_lists) = Default::default();
        let key = EvidenceSpec { document: None, lists, operator_lists, lists_exhaustive: None, ..evidence.clone() };
        let next = self.evidence.len() as u32;
        let index = *self.evidence_indexes.entry(key).or_insert(next);
        if index == next {
            let sources = evidence.key_directories.iter().map(|&directory| self.index(directory));
            let checked =
                sources.filter_map(|source| Some((self.sources.get(source as usize)?.url.clone(), Some(source))));
            let unchecked = evidence.unchecked_signers.iter().map(|url| (url.as_str().into(), None));
            let signers = checked.chain(unchecked).collect();
            self.evidence.push(SharedEvidence {
                prefixes: plain_ranges(evidence.prefixes.iter().copied(), 0),
                hosts: evidence.hosts.iter().cloned().collect(),
                operator_hosts: evidence.operator_hosts.iter().cloned().collect(),
                signers,
                shared: evidence.shared,
                hosted_browser: evidence.hosted_browser,
            });
        }
        index
    }
}
