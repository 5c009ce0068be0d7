//! Which of the rules' conditions a request meets. This is worked out once, for all its claims and all rules.
//!
//! Servers read a host, a path or a query in several ways, and doubt goes against the client: `reject` and `limit`
//! match if any reading does, and `allow` and `grant` only if all do.

use alloc::borrow::Cow;

use tinyvec::TinyVec;

use super::{Target, host, path, query};
use crate::verify::address::Client;
use crate::verify::bundle::records::{ConditionPatterns, PatternSet, RuleRecord, Tables};

/// The parts of a request that a rule can ask about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Host = 0,
    Path = 1,
    Query = 2,
    Network = 3,
}

#[derive(Default)]
pub(crate) struct MetConditions {
    /// Each condition that is met, with a bit for each reading that meets it.
    met: TinyVec<[(u32, u64); 4]>,
    /// For each part, a bit for each of its readings.
    readings: [u64; 4],
    /// A bit for each part that is so tangled that it could be anything. Only a host or a path can be.
    unreadable: u8,
}

impl MetConditions {
    #[inline]
    pub(crate) fn read_client(&mut self, tables: &Tables<'_>, client: &Client) {
        if !tables.networks.is_empty() {
            self.read_networks(tables, client);
        }
    }

    #[inline(never)]
    fn read_networks(&mut self, tables: &Tables<'_>, client: &Client) {
        self.readings[Part::Network as usize] = 1;
        let mut index = client.own_address().and_then(|address| tables.value_at(&tables.policy.networks, address));
        while let Some(network) = index.and_then(|index| tables.networks.get(index as usize)) {
            self.note(network.condition.get(), 1);
            index = Some(network.enclosing.get()).filter(|&enclosing| Some(enclosing) < index);
        }
    }

    #[inline(never)]
    pub(crate) fn read_target(&mut self, tables: &Tables<'_>, target: &Target) {
        let policy = tables.policy;
        let is_used = |set: &ConditionPatterns| !(set.loose.patterns.is_empty() && set.strict.patterns.is_empty());
        if is_used(&policy.hosts) {
            self.read_hosts(tables, target);
        }
        if is_used(&policy.paths) && !target.path().is_empty() {
            self.read_path(tables, target.path());
        }
        if is_used(&policy.query_keys) {
            self.read_query(tables, target);
        }
    }

    #[inline(never)]
    fn read_hosts(&mut self, tables: &Tables<'_>, target: &Target) {
        for sent in target.hosts().into_iter().filter(|host| !host.is_empty()) {
            let Some(name) = host::name(sent) else { return self.unreadable |= 1 << Part::Host as u8 };
            let (reading, name) = (self.next_reading(Part::Host), lower_case(name));
            self.find(tables, &tables.policy.hosts.loose, &name, reading);
            self.find(tables, &tables.policy.hosts.strict, &name, reading);
        }
    }

    fn read_path(&mut self, tables: &Tables<'_>, sent: &[u8]) {
        let Some(others) = path::other_readings(sent) else { return self.unreadable |= 1 << Part::Path as u8 };
        let ConditionPatterns { loose, strict } = &tables.policy.paths;
        for path in [sent].into_iter().chain(others.iter().map(|other| &other[..])) {
            let reading = self.next_reading(Part::Path);
            self.find(tables, strict, path, reading);
            // Routers ignore letter case and a final slash.
            let path = lower_case(path);
            self.find(tables, loose, &path, reading);
            if let Some(unslashed) = path.strip_suffix(b"/") {
                self.find(tables, loose, unslashed, reading);
            }
        }
    }

    #[inline(never)]
    fn read_query(&mut self, tables: &Tables<'_>, target: &Target) {
        let (reading, ConditionPatterns { loose, strict }) =
            (self.next_reading(Part::Query), &tables.policy.query_keys);
        query::certain_keys(target.query()).for_each(|key| self.find(tables, strict, &key, reading));
        query::for_each_possible_key(target.path_and_query(), |key| self.find(tables, loose, key, reading));
    }

    fn next_reading(&mut self, part: Part) -> u64 {
        let readings = &mut self.readings[part as usize];
        let next = *readings + 1;
        *readings |= next;
        next
    }

    #[inline(never)]
    fn find(&mut self, tables: &Tables<'_>, patterns: &PatternSet, text: &[u8], reading: u64) {
        tables.find_patterns(patterns, text, &mut |condition| self.note(condition, reading));
    }

    fn note(&mut self, condition: u32, reading: u64) {
        match self.met.iter_mut().find(|(known, _)| *known == condition) {
            Some((_, readings)) => *readings |= reading,
            None => self.met.push((condition, reading)),
        }
    }

    pub(super) fn conditions(&self) -> impl Iterator<Item = u32> {
        self.met.iter().map(|&(condition, _)| condition)
    }

    /// Which of the four indexes of the rules to search. An unreadable host or path may meet any condition, so its
    /// index files no rule under that part.
    pub(super) fn filing(&self) -> usize {
        usize::from(self.unreadable & 3)
    }

    /// Whether the request meets all that the rule asks of it.
    #[inline]
    pub(super) fn satisfy(&self, tables: &Tables<'_>, rule: &RuleRecord) -> bool {
        rule.parts.iter().enumerate().filter(|(_, asked)| !asked.is_empty()).all(|(part, &asked)| {
            let meeting = self.met.iter().filter(|&&(condition, _)| tables.list_holds(asked, condition));
            let readings = meeting.fold(0, |all, (_, readings)| all | readings);
            let is_unreadable = self.unreadable >> part & 1 == 1;
            match rule.action.is_a_pass() {
                true => !is_unreadable && readings != 0 && readings == self.readings[part],
                false => is_unreadable || readings != 0,
            }
        })
    }
}

fn lower_case(text: &[u8]) -> Cow<'_, [u8]> {
    if text.iter().any(u8::is_ascii_uppercase) { text.to_ascii_lowercase().into() } else { text.into() }
}
