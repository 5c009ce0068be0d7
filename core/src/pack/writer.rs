//! From a site to its tables, and from tables to bytes.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{vec, vec::Vec};

use zerocopy::IntoBytes;
use zerocopy::little_endian::{I64, U32};

use super::set_of;
use super::site::{EMPTY_USER_AGENT, SharedEvidence, Site, SiteSource, UNKNOWN_CRAWLER};
use crate::verify::bundle::format::{self, Header, SectionHeader};
use crate::verify::bundle::records::{
    Binding, CopyState, KeyRecord, NO_TIME, NONE, OwnedTables, ServiceRecord, Signer, SourceRecord, Span,
};
use crate::verify::claims::{names, sieve};
use crate::{HostPattern, Key, SourceKind, Timestamp};

#[cold]
pub(crate) fn write(site: &Site) -> Vec<u8> {
    let mut tables = OwnedTables::default();
    add_policy(&mut tables, site);
    site.set_lists.iter().for_each(|sets| _ = tables.add_set_list(sets.iter().copied()));
    for source in &site.sources {
        let record = source_record(&mut tables, source);
        tables.sources.push(record);
    }
    add_services(&mut tables, site);
    add_names(&mut tables, site);
    super::rule_index::add_rules(&mut tables, site);
    tables.finish()
}

fn add_policy(tables: &mut OwnedTables, Site { policy, .. }: &Site) {
    let exempt_paths = set_of(policy.exempt_paths.iter().map(|path| &**path));
    tables.policy.space = policy.space;
    tables.policy.exempt_paths = tables.add_strings(exempt_paths);
    tables.policy.exempt_tokens = tables.add_strings(policy.exempt_tokens.iter().map(|token| &**token));
    tables.policy.authorities = tables.add_strings(policy.authorities.iter().map(|entry| entry.as_str()));
    tables.policy.proxies = tables.add_ranges(&policy.proxies);
    tables.policy.cdns = tables.add_ranges(&policy.cdns);
    tables.policy.proxy_lists = tables.add_numbers(policy.proxy_lists.iter().copied());
    tables.policy.asks_dns = policy.asks_dns;
    tables.policy.dns_wait_ms = policy.dns_wait_ms.into();
    tables.add_robots_hosts(&policy.robots_hosts);
}

fn source_record(tables: &mut OwnedTables, source: &SiteSource) -> SourceRecord {
    SourceRecord {
        url: tables.add_text(&source.url),
        kind: source.kind,
        selection: tables.add_text(&source.selection),
        state: source.state,
        received: time(source.received),
        modified: time(source.modified),
        expires: time(source.expires),
        addresses: tables.add_ranges(&source.addresses),
        keys: tables.add_keys(&source.keys),
        robots: tables.add_robots(&source.robots),
    }
}

fn time(time: Option<Timestamp>) -> I64 {
    time.map_or(NO_TIME, Timestamp::millis).into()
}

/// What the services of one origin have together.
#[derive(Default)]
struct Operator<'s> {
    lists: BTreeSet<u32>,
    evidence: BTreeSet<u32>,
    hosts: BTreeSet<&'s HostPattern>,
}

/// One item of `Site::evidence`, once it is in the tables.
#[derive(Clone, Copy, Default)]
struct StoredEvidence {
    prefixes: Option<Binding>,
    host_patterns: Span,
    signers: Span,
    has_keys: bool,
    shared: bool,
    hosted_browser: bool,
}

fn add_services(tables: &mut OwnedTables, site: &Site) {
    let evidence = add_evidence(tables, &site.evidence);
    let evidence_of = |index: u32| evidence.get(index as usize).copied().unwrap_or_default();
    let origin_of = |profile: u32| site.profiles.get(profile as usize).map_or("", |profile| &profile.origin);

    let mut operators: BTreeMap<&str, Operator<'_>> = BTreeMap::new();
    for service in &site.services {
        let operator = operators.entry(origin_of(service.profile)).or_default();
        let is_list = |&source: &u32| site.sources.get(source as usize).is_some_and(|it| it.kind == SourceKind::List);
        operator.lists.extend(service.bindings.iter().map(|&(source, _)| source).filter(is_list));
        operator.lists.extend(evidence_of(service.evidence).prefixes.map(|binding| binding.source.get()));
        if let Some(own) = site.evidence.get(service.evidence as usize)
            && operator.evidence.insert(service.evidence)
        {
            operator.hosts.extend(own.hosts.iter().chain(&own.operator_hosts));
        }
    }
    let all_hosts = set_of(operators.values().flat_map(|operator| operator.hosts.iter().copied()));
    if site.policy.asks_dns {
        tables.policy.host_patterns = tables.add_host_patterns(all_hosts);
    }
    let mut stored_operators = BTreeMap::new();
    for (origin, Operator { lists, hosts, .. }) in operators {
        let spans = (tables.add_text(origin), tables.add_numbers(lists), tables.add_host_patterns(hosts));
        stored_operators.insert(origin, spans);
    }

    let categories: Vec<_> = site.profiles.iter().map(|profile| tables.add_text(&profile.category)).collect();
    for (index, service) in (0_u32..).zip(&site.services) {
        let (origin, operator_lists, operator_host_patterns) =
            stored_operators.get(origin_of(service.profile)).copied().unwrap_or_default();
        let StoredEvidence { prefixes, host_patterns, signers, has_keys, shared, hosted_browser } =
            evidence_of(service.evidence);
        let bindings =
            service.bindings.iter().map(|&(source, sets)| Binding { source: source.into(), set_list: sets.into() });
        let record = ServiceRecord {
            name: tables.add_text(&service.name),
            origin,
            category: categories.get(service.profile as usize).copied().unwrap_or_default(),
            enforce: site.profiles.get(service.profile as usize).is_some_and(|profile| profile.enforce),
            family: service.family,
            shared,
            hosted_browser,
            completeness: service.completeness,
            bindings: Span::append(&mut tables.bindings, bindings.chain(prefixes)),
            host_patterns,
            signers,
            has_keys,
            operator_lists,
            operator_host_patterns,
            robots_fallbacks: tables.add_strings(service.robots.names.iter().copied()),
            robots_twin: tables.add_text(service.robots.twin),
            ..ServiceRecord::default()
        };
        tables.services.push(record);
        for signer in signers.of(&tables.numbers) {
            if let Some(signer) = tables.signers.get_mut(signer.get() as usize) {
                signer.service = signer.service.min(index.into());
            }
        }
    }
}

fn add_evidence(tables: &mut OwnedTables, evidence: &[SharedEvidence]) -> Vec<StoredEvidence> {
    let mut signer_indexes: BTreeMap<&str, u32> = BTreeMap::new();
    let mut stored = Vec::new();
    for own in evidence {
        let mut signers = Vec::new();
        for (url, source) in &own.signers {
            signers.push(*signer_indexes.entry(url).or_insert_with(|| {
                let (directory_url, source) = (tables.add_text(url), source.unwrap_or(NONE).into());
                tables.signers.push(Signer { directory_url, source, service: NONE.into() });
                tables.signers.len() as u32 - 1
            }));
        }
        stored.push(StoredEvidence {
            prefixes: (!own.prefixes.is_empty()).then(|| add_own_prefixes(tables, own)),
            host_patterns: tables.add_host_patterns(&own.hosts),
            signers: tables.add_numbers(signers),
            has_keys: own.signers.iter().any(|(_, source)| source.is_some()),
            shared: own.shared,
            hosted_browser: own.hosted_browser,
        });
    }
    stored
}

/// Prefixes from the configuration become a list that never expires, so a request searches them like any other.
fn add_own_prefixes(tables: &mut OwnedTables, evidence: &SharedEvidence) -> Binding {
    let (set_list, mut prefixes) = (tables.add_set_list([0]), evidence.prefixes.clone());
    prefixes.renumber_sets(|_| set_list);
    let (addresses, state, expires) = (tables.add_ranges(&prefixes), CopyState::Held, i64::MAX.into());
    tables.sources.push(SourceRecord { kind: SourceKind::List, state, expires, addresses, ..SourceRecord::default() });
    Binding { source: (tables.sources.len() as u32 - 1).into(), set_list: set_list.into() }
}

fn add_names(tables: &mut OwnedTables, site: &Site) {
    let names: Vec<&str> = site.services.iter().map(|service| &*service.name).collect();
    let tokens: Vec<&str> = site.policy.exempt_tokens.iter().map(|token| &**token).collect();
    let families = site.services.iter().filter(|service| service.family);
    let generic = |name| {
        let mut services = (0..).zip(&names).zip(&tables.services);
        services
            .find(|&((_, own), record)| *own == name && record.origin.is_empty())
            .map_or(NONE, |((index, _), _)| index)
    };
    let [empty, unknown] = [EMPTY_USER_AGENT, UNKNOWN_CRAWLER].map(generic);
    (tables.policy.empty_user_agent, tables.policy.unknown_crawler) = (empty.into(), unknown.into());
    tables.policy.longest_family = families.map(|service| service.name.len() as u8).max().unwrap_or(0);
    (tables.sieve, tables.policy.shortest_anchor) = sieve::build(&[&names[..], &tokens].concat());
    tables.name_slots = hash_table(&names);
    tables.exempt_token_slots = hash_table(&tokens);
}

/// The table is at most a quarter full, so a token that is not a name rarely hits an occupied slot.
pub(super) fn hash_table(names: &[&str]) -> Vec<U32> {
    let mut slots = vec![U32::ZERO; if names.is_empty() { 0 } else { (4 * names.len()).next_power_of_two() }];
    for (entry, name) in (1_u32..).zip(names) {
        if let Some(free) = names::probes(name.as_bytes(), slots.len()).find(|&slot| slots[slot] == 0) {
            slots[free] = entry.into();
        }
    }
    slots
}

impl Span {
    /// A table with too many records for a span belongs to a bundle far over the limit, which is refused.
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start: (start as u32).into(), length: ((end - start) as u32).into() }
    }

    #[inline(never)]
    pub(super) fn append<T>(table: &mut Vec<T>, records: impl IntoIterator<Item = T>) -> Self {
        let start = table.len();
        table.extend(records);
        Self::new(start, table.len())
    }
}

impl OwnedTables {
    #[inline(never)]
    pub(super) fn add_text(&mut self, text: &str) -> Span {
        self.text.push_str(text);
        Span::new(self.text.len() - text.len(), self.text.len())
    }

    #[inline(never)]
    pub(super) fn add_strings<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) -> Span {
        let spans: Vec<_> = texts.into_iter().map(|text| self.add_text(text)).collect();
        Span::append(&mut self.strings, spans)
    }

    #[inline(never)]
    pub(super) fn add_numbers(&mut self, numbers: impl IntoIterator<Item = u32>) -> Span {
        Span::append(&mut self.numbers, numbers.into_iter().map(U32::new))
    }

    #[inline(never)]
    pub(super) fn add_set_list(&mut self, sets: impl IntoIterator<Item = u32>) -> u32 {
        let list = self.add_numbers(sets);
        self.set_lists.push(list);
        self.set_lists.len() as u32 - 1
    }

    #[inline(never)]
    pub(super) fn add_keys(&mut self, keys: &[Key]) -> Span {
        let start = self.keys.len();
        for key in keys {
            let (thumbprint, kid) = (self.add_text(&key.thumbprint), self.add_text(key.kid.as_deref().unwrap_or("")));
            let (not_before, expires) = (time(key.not_before), time(key.expires));
            self.keys.push(KeyRecord { public: key.public, thumbprint, kid, not_before, expires });
        }
        Span::new(start, self.keys.len())
    }

    #[inline(never)]
    fn add_host_patterns<'p>(&mut self, patterns: impl IntoIterator<Item = &'p HostPattern>) -> Span {
        let spans: Vec<_> = patterns.into_iter().map(|pattern| self.add_text(pattern.as_str())).collect();
        Span::append(&mut self.host_patterns, spans)
    }

    /// Works out what follows from the sources, and returns the bundle's bytes.
    #[cold]
    pub(super) fn finish(mut self) -> Vec<u8> {
        super::plans::update(&mut self);
        let mut bytes = vec![0; size_of::<Header>()];
        for (tag, section) in self.sections() {
            let header = SectionHeader { tag, flags: U32::ZERO, length: (section.len() as u32).into() };
            bytes.extend_from_slice(header.as_bytes());
            bytes.extend_from_slice(section);
        }
        let length = (bytes.len() as u32).into();
        let (head, body) = bytes.split_at_mut(size_of::<Header>());
        let checksum = format::checksum(body).into();
        head.copy_from_slice(
            Header { magic: format::MAGIC, version: format::VERSION.into(), length, checksum }.as_bytes(),
        );
        bytes
    }
}
