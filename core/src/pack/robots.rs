//! A site's robots.txt, as plain values and as tables.

use alloc::{boxed::Box, vec::Vec};

use super::writer::hash_table;
use crate::verify::bundle::records::{
    OwnedTables, Pattern, PatternSet, RobotsLineRecord, RobotsNameRecord, RobotsPart, RobotsRecord, Span, Tables,
};

/// The groups of one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct RobotsSpec {
    pub(crate) names: Vec<NameSpec>,
    /// Sets of lines that several names can share.
    pub(crate) parts: Vec<PartSpec>,
    /// The longest first.
    pub(crate) lines: Vec<LineSpec>,
}

#[derive(Clone, Debug)]
pub(crate) struct NameSpec {
    pub(crate) name: Box<str>,
    /// Indexes of `parts`, in the standard reading and in the lenient one. `None` where the name has no group.
    pub(crate) parts: [Option<Vec<u32>>; 2],
}

/// Each pattern comes with an index of `lines`.
#[derive(Clone, Debug, Default)]
pub(crate) struct PartSpec {
    pub(crate) allow: Vec<(Vec<u8>, u32)>,
    pub(crate) disallow: Vec<(Vec<u8>, u32)>,
}

#[derive(Clone, Debug)]
pub(crate) struct LineSpec {
    pub(crate) number: u32,
    /// Of two lines that match, the longer decides.
    pub(crate) length: u32,
    pub(crate) text: Box<str>,
}

/// The robots.txt groups that a service follows if it has no group of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fallbacks {
    /// The service follows the first of these groups that exists.
    pub(crate) names: Vec<&'static str>,
    /// Another crawler that sends the same `User-Agent`, or empty.
    pub(crate) twin: &'static str,
}

impl RobotsSpec {
    /// At least how many bytes it takes in a bundle.
    pub(crate) fn size(&self) -> usize {
        let patterns = self.parts.iter().flat_map(|part| part.allow.iter().chain(&part.disallow));
        let sizes = patterns.map(|(pattern, _)| size_of::<Pattern>() + pattern.len());
        let sizes = sizes.chain(self.names.iter().map(|name| size_of::<RobotsNameRecord>() + name.name.len()));
        sizes.chain(self.lines.iter().map(|line| size_of::<RobotsLineRecord>() + line.text.len())).sum()
    }

    /// Reads back what [`OwnedTables::add_robots`] wrote.
    pub(super) fn read(tables: &Tables<'_>, record: &RobotsRecord) -> Self {
        let patterns = |set: PatternSet| {
            let patterns = set.patterns.of(tables.patterns).iter();
            patterns.map(|pattern| (pattern.bytes.of(tables.pattern_bytes).into(), pattern.value.get())).collect()
        };
        let name = |name: &RobotsNameRecord| NameSpec {
            name: tables.text(name.name).into(),
            parts: [0, 1].map(|reading| name.has_group[reading].then(|| tables.numbers(name.parts[reading]).collect())),
        };
        let part = |part: &RobotsPart| PartSpec { allow: patterns(part.allow), disallow: patterns(part.disallow) };
        let line = |line: &RobotsLineRecord| LineSpec {
            number: line.number.get(),
            length: line.length.get(),
            text: tables.text(line.text).into(),
        };
        Self {
            names: record.names.of(tables.robots_names).iter().map(name).collect(),
            parts: record.parts.of(tables.robots_parts).iter().map(part).collect(),
            lines: record.lines.of(tables.robots_lines).iter().map(line).collect(),
        }
    }
}

impl OwnedTables {
    pub(super) fn add_robots(&mut self, robots: &RobotsSpec) -> RobotsRecord {
        let names = Vec::from_iter(robots.names.iter().map(|NameSpec { name, parts }| {
            let mut add = |parts: &Option<Vec<u32>>| self.add_numbers(parts.iter().flatten().copied());
            // Sharing the span lets a lookup check these lines once instead of twice.
            let standard = add(&parts[0]);
            let lenient = if parts[0] == parts[1] { standard } else { add(&parts[1]) };
            let has_group = parts.each_ref().map(Option::is_some);
            RobotsNameRecord { name: self.add_text(name), has_group, parts: [standard, lenient] }
        }));
        let parts = Vec::from_iter(robots.parts.iter().map(|part| RobotsPart {
            allow: self.add_patterns(&part.allow),
            disallow: self.add_patterns(&part.disallow),
        }));
        let lines = Vec::from_iter(robots.lines.iter().map(|line| RobotsLineRecord {
            number: line.number.into(),
            length: line.length.into(),
            text: self.add_text(&line.text),
        }));
        let slots = hash_table(&Vec::from_iter(robots.names.iter().map(|name| &*name.name)));
        RobotsRecord {
            slots: Span::append(&mut self.numbers, slots),
            names: Span::append(&mut self.robots_names, names),
            parts: Span::append(&mut self.robots_parts, parts),
            lines: Span::append(&mut self.robots_lines, lines),
        }
    }

    /// Each host pattern comes with the index of its source. Where several match, the first decides.
    pub(super) fn add_robots_hosts(&mut self, hosts: &[(Box<str>, u32)]) {
        let patterns = hosts.iter().map(|(host, _)| super::rule::with_wildcards(host.as_bytes())).zip(0..);
        self.policy.robots_hosts = self.add_patterns(&Vec::from_iter(patterns));
        self.policy.robots_sources = self.add_numbers(hosts.iter().map(|&(_, source)| source));
    }
}
