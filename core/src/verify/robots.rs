//! Whether the site's robots.txt (RFC 9309) forbids a request to a crawler.
//!
//! Doubt goes *for* the crawler here, unlike in the rules: one that obeys the file must never be refused. So a crawler
//! may be obeying several groups, and a request is disallowed only if each of them disallows it.

use alloc::{borrow::Cow, vec::Vec};

use percent_encoding::{percent_decode, percent_encode_byte};
use tinyvec::TinyVec;

use super::bundle::records::{PatternSet, RobotsLineRecord, RobotsPart, RobotsRecord, Span, Tables};
use super::claims::{Claim, ClaimKind, syntax::is_token_byte};
use super::patterns::WILDCARD;
use super::rules::{Target, host};
use crate::{Bundle, Outcome, Timestamp};

/// The most groups that the words of one `User-Agent` add. A header that names more is taken to obey none.
const MAX_GROUPS: usize = 8;

/// A site's robots.txt, ready for lookups.
#[derive(Clone, Copy, Debug)]
pub struct Robots<'b> {
    bundle: &'b Bundle,
    record: &'b RobotsRecord,
}

/// The groups of a robots.txt that one crawler obeys. It can be kept for all of that crawler's requests.
#[derive(Clone, Debug)]
pub struct RobotsCrawler<'b> {
    robots: Robots<'b>,
    /// The group that the standard gives it comes first. `None` binds it to nothing.
    groups: TinyVec<[Option<Group>; 4]>,
}

/// A name in the file and its parts, in one reading.
#[derive(Clone, Copy, Debug)]
struct Group {
    name: Span,
    parts: Span,
}

/// What a robots.txt says of one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RobotsRuling<'b> {
    /// Whether the file forbids it, however a crawler may fairly read the file.
    pub disallowed: bool,
    /// The name of the group that decided, as the file spells it. `None` if no group binds the crawler.
    pub group: Option<&'b str>,
    /// The line that decided. `None` if no `Disallow` line matches.
    pub line: Option<RobotsLine<'b>>,
}

/// A line of a robots.txt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[non_exhaustive]
pub struct RobotsLine<'b> {
    /// From 1.
    pub number: u32,
    /// Without its comment, such as `Disallow: /search`. It may hold control characters.
    pub text: &'b str,
}

impl Bundle {
    /// Whether the configuration has any `[[robots]]`.
    pub fn has_robots(&self) -> bool {
        !self.tables().policy.robots_sources.is_empty()
    }

    /// The robots.txt of a host, if a copy is in force. A host that is empty or malformed has that of every host.
    pub fn robots(&self, host: &[u8], now: Timestamp) -> Option<Robots<'_>> {
        let (tables, mut first) = (self.tables(), u32::MAX);
        let name = host::name(host).unwrap_or_default();
        let name =
            if name.iter().any(u8::is_ascii_uppercase) { Cow::from(name.to_ascii_lowercase()) } else { name.into() };
        tables.find_patterns(&tables.policy.robots_hosts, &name, &mut |rank| first = first.min(rank));
        let source = tables.policy.robots_sources.of(tables.numbers).get(first as usize)?;
        let source = tables.sources.get(source.get() as usize).filter(|source| source.is_in_force(now))?;
        Some(Robots::new(self, &source.robots))
    }
}

impl<'b> Robots<'b> {
    pub(crate) fn new(bundle: &'b Bundle, record: &'b RobotsRecord) -> Self {
        Self { bundle, record }
    }

    /// A crawler that obeys the first of `names` that has a group, or perhaps the group of one of `other_names`.
    pub(crate) fn crawler_named<'n>(
        self,
        names: impl Iterator<Item = &'n [u8]>,
        other_names: impl Iterator<Item = &'n [u8]>,
    ) -> RobotsCrawler<'b> {
        let mut first = [None, None];
        for name in names {
            let [standard, lenient] = self.groups_of(name);
            first = [first[0].or(standard), first[1].or(lenient)];
            if first.iter().all(Option::is_some) {
                break;
            }
        }
        let mut groups = TinyVec::new();
        let key = |group: &Option<Group>| group.map(|group| group.parts.range());
        for group in first.into_iter().chain(other_names.flat_map(|name| self.groups_of(name)).filter(Option::is_some))
        {
            if groups.len() == MAX_GROUPS {
                groups.push(None);
                break;
            } else if !groups.iter().any(|known| key(known) == key(&group)) {
                groups.push(group);
            }
        }
        RobotsCrawler { robots: self, groups }
    }

    /// The group of a name in the standard reading and in the lenient one.
    fn groups_of(self, name: &[u8]) -> [Option<Group>; 2] {
        let tables = self.bundle.tables();
        let names = self.record.names.of(tables.robots_names);
        let index = tables.find_name(self.record.slots.of(tables.numbers), name, |index| Some(names.get(index)?.name));
        let Some(record) = index.and_then(|index| names.get(index as usize)) else { return [None, None] };
        [0, 1].map(|reading| {
            record.has_group[reading].then_some(Group { name: record.name, parts: record.parts[reading] })
        })
    }
}

impl<'b> RobotsCrawler<'b> {
    /// Judges a request's target: its path and query, or a whole URL. An empty one is allowed.
    pub fn ruling(&self, target: &[u8]) -> RobotsRuling<'b> {
        let target = path_and_query(target);
        let mut rulings =
            self.groups.iter().map(|group| group.map_or_else(Default::default, |group| self.ruling_of(group, target)));
        let first = rulings.next().unwrap_or_default();
        if first.disallowed { rulings.find(|ruling| !ruling.disallowed).unwrap_or(first) } else { first }
    }

    /// A `Disallow` line counts only as it is written, and an `Allow` line in any spelling.
    fn ruling_of(&self, group: Group, target: Option<&[u8]>) -> RobotsRuling<'b> {
        let tables = self.robots.bundle.tables();
        let unmatched = RobotsRuling { disallowed: false, group: Some(tables.text(group.name)), line: None };
        let Some(target) = target else { return unmatched };
        let sent = as_sent(target);
        let Some(disallow) = self.longest(group, |part| &part.disallow, &[&sent]) else { return unmatched };
        let decoded = decoded(target);
        let spellings = [&*sent, &*decoded];
        let allow = self.longest(group, |part| &part.allow, &spellings[..if sent == decoded { 1 } else { 2 }]);
        let allow = allow.filter(|allow| allow.length >= disallow.length);
        let line = allow.unwrap_or(disallow);
        let line = RobotsLine { number: line.number.get(), text: tables.text(line.text) };
        RobotsRuling { disallowed: allow.is_none(), line: Some(line), ..unmatched }
    }

    /// The longest line of one kind that matches any of these spellings of a target.
    fn longest(
        &self,
        group: Group,
        kind: fn(&RobotsPart) -> &PatternSet,
        spellings: &[&[u8]],
    ) -> Option<&'b RobotsLineRecord> {
        let (tables, record) = (self.robots.bundle.tables(), self.robots.record);
        let mut first = u32::MAX;
        for part in
            tables.numbers(group.parts).filter_map(|part| record.parts.of(tables.robots_parts).get(part as usize))
        {
            for target in spellings {
                tables.find_patterns(kind(part), target, &mut |line| first = first.min(line));
            }
        }
        record.lines.of(tables.robots_lines).get(first as usize)
    }
}

/// One request, for which each of its claims may ask what robots.txt says.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a, 'b> {
    pub(crate) bundle: &'b Bundle,
    pub(crate) target: &'a Target,
    pub(crate) now: Timestamp,
    pub(crate) claims: &'a [Claim],
    /// Empty unless some claim [`hides_its_name`].
    pub(crate) user_agent: &'a [u8],
}

impl<'b> Visit<'_, 'b> {
    /// `None` without a copy in force.
    #[inline(never)]
    pub(crate) fn ruling(self, claim: &Claim) -> Option<RobotsRuling<'b>> {
        let [host, url_host] = self.target.hosts();
        let robots = self.bundle.robots(if url_host.is_empty() { host } else { url_host }, self.now)?;
        let own = self.ruling_alone(robots, claim);
        if !own.disallowed || self.claims.len() == 1 {
            return Some(own);
        }
        // A crawler obeys robots.txt under one name. That may be another name in its header, if that name is confirmed
        // or belongs to the same operator.
        let origin = |claim: &Claim| self.bundle.service(claim.service).map_or("", |service| service.origin());
        let may_be_the_sender = |other: &&Claim| {
            other.kind == ClaimKind::Name && (other.outcome() == Outcome::Confirmed || origin(other) == origin(claim))
        };
        let mut others =
            self.claims.iter().filter(may_be_the_sender).take(MAX_GROUPS).map(|other| self.ruling_alone(robots, other));
        Some(others.find(|ruling| !ruling.disallowed).unwrap_or(own))
    }

    fn ruling_alone(self, robots: Robots<'b>, claim: &Claim) -> RobotsRuling<'b> {
        let tables = self.bundle.tables();
        let Some(service) = tables.services.get(claim.service as usize) else { return RobotsRuling::default() };
        let text = |span: &Span| span.of(tables.text.as_bytes());
        let header = if hides_its_name(tables, claim) { self.user_agent } else { &[] };
        let own = header.get(claim.start as usize..claim.end as usize).filter(|own| !own.is_empty());
        let own = own.unwrap_or(text(&service.name));
        let names = [own].into_iter().chain(service.robots_fallbacks.of(tables.strings).iter().map(text));
        let words = header.split(|&byte| !is_token_byte(byte)).chain([text(&service.robots_twin)]);
        robots.crawler_named(names, words.filter(|word| !word.is_empty())).ruling(self.target.path_and_query())
    }
}

/// Whether the crawler may know itself by another word of its header than the service's name: it is unknown, or one
/// of a family.
pub(crate) fn hides_its_name(tables: &Tables<'_>, claim: &Claim) -> bool {
    let is_family = || tables.services.get(claim.service as usize).is_some_and(|service| service.family);
    claim.start < claim.end && (tables.policy.unknown_crawler == claim.service || is_family())
}

/// `None` for a target that no line can forbid.
fn path_and_query(target: &[u8]) -> Option<&[u8]> {
    let target = &target[..memchr::memchr(b'#', target).unwrap_or(target.len())];
    let target = if target.starts_with(b"/") {
        target
    } else {
        let after_scheme = target.get(target.windows(3).position(|window| window == b"://")? + 3..)?;
        after_scheme.iter().position(|&byte| byte == b'/').map_or(&b"/"[..], |path| &after_scheme[path..])
    };
    // RFC 9309, Section 2.2.2.
    (!matches!(target.strip_prefix(b"/robots.txt"), Some([] | [b'?', ..]))).then_some(target)
}

/// With each byte outside ASCII as an escape, and the escapes in upper case.
pub(crate) fn as_sent(text: &[u8]) -> Cow<'_, [u8]> {
    if text.iter().all(|&byte| byte.is_ascii() && byte != b'%' && byte != WILDCARD) {
        return text.into();
    }
    let mut sent = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        match (byte, after) {
            (b'%', [high, low, after @ ..]) if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                sent.extend([b'%', high.to_ascii_uppercase(), low.to_ascii_uppercase()]);
                rest = after;
            }
            (WILDCARD | 0x80.., _) => sent.extend(percent_encode_byte(byte).bytes()),
            _ => sent.push(byte),
        }
    }
    sent.into()
}

/// With every escape decoded. A zero byte becomes a one, so that no pattern takes it for a wildcard.
pub(crate) fn decoded(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.iter().any(|&byte| byte == b'%' || byte == WILDCARD) {
        return text.into();
    }
    percent_decode(text).map(|byte| if byte == WILDCARD { 1 } else { byte }).collect()
}
