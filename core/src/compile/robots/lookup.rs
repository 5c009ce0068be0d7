//! Whether a robots.txt forbids a request to a crawler.

use alloc::{borrow::Cow, format, vec::Vec};

use percent_encoding::percent_decode;
use tinyvec::TinyVec;

use super::habits::Habits;
use super::tables::{Entry, Tables};

/// A site's robots.txt, ready for lookups.
#[derive(Clone, Copy, Debug)]
pub struct Robots<'a>(pub(super) &'a Tables);

/// The groups of a robots.txt that one crawler obeys. Keep it for all of that crawler's requests.
#[derive(Clone, Debug)]
pub struct RobotsCrawler<'a> {
    tables: &'a Tables,
    /// Each group that it may be obeying, as an index among the names. The standard's comes first.
    /// A request is disallowed only if all of them disallow it.
    groups: TinyVec<[Option<u32>; 4]>,
}

/// What a robots.txt says of one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RobotsRuling<'a> {
    /// Whether the file forbids it, however a crawler may fairly read the file.
    pub disallowed: bool,
    /// The name of the group that decided, as the file spells it. `None` if no group binds the crawler.
    pub group: Option<&'a str>,
    /// The line that decided. `None` if no `Disallow` line matches.
    pub line: Option<RobotsLine<'a>>,
}

/// A line of a robots.txt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[non_exhaustive]
pub struct RobotsLine<'a> {
    /// From 1.
    pub number: u32,
    /// Without its comment, such as `Disallow: /search`. It may hold control characters.
    pub text: &'a str,
}

impl<'a> Robots<'a> {
    /// The groups that bind a crawler: its own, or else those that it falls back to.
    pub fn crawler(self, name: &str, category: &str) -> RobotsCrawler<'a> {
        let habits = Habits::built_in();
        let mut groups = TinyVec::new();
        for names in &self.0.names {
            let find = |name: &str| names.get(name.to_ascii_lowercase().as_bytes()).copied();
            let other = habits.shares_header_with(name, category).and_then(find);
            for group in
                [habits.groups_for(name, category).into_iter().find_map(find)].into_iter().chain(other.map(Some))
            {
                if !groups.contains(&group) {
                    groups.push(group);
                }
            }
        }
        RobotsCrawler { tables: self.0, groups }
    }
}

impl<'a> RobotsCrawler<'a> {
    /// Judges a request's target: its path and query, or a whole URL. An empty one is allowed.
    pub fn ruling(&self, target: &[u8]) -> RobotsRuling<'a> {
        let target = path_and_query(target);
        let mut rulings = self.groups.iter().map(|&group| self.ruling_of(group, target));
        let first = rulings.next().unwrap_or_default();
        if first.disallowed { rulings.find(|ruling| !ruling.disallowed).unwrap_or(first) } else { first }
    }

    fn ruling_of(&self, group: Option<u32>, target: Option<&[u8]>) -> RobotsRuling<'a> {
        let Some(group) = group.and_then(|group| self.tables.groups.get(group as usize)) else {
            return RobotsRuling::default();
        };
        let mut ruling = RobotsRuling { group: Some(&group.name), ..RobotsRuling::default() };
        let Some(target) = target else { return ruling };
        let parts = || group.parts.iter().filter_map(|&part| self.tables.parts.get(part as usize));
        let longest = |entries: &'a [Entry], target: &[u8]| entries.iter().find(|entry| entry.pattern.matches(target));
        let sent = as_sent(target);
        let disallow = parts().filter_map(|part| longest(&part.disallow, &sent)).max_by_key(|entry| entry.length);
        let Some(disallow) = disallow else { return ruling };
        let decoded = decoded(target);
        let allows = parts().flat_map(|part| [longest(&part.allow, &sent), longest(&part.allow, &decoded)]).flatten();
        let allow = allows.max_by_key(|entry| entry.length).filter(|allow| allow.length >= disallow.length);
        let entry = allow.unwrap_or(disallow);
        (ruling.disallowed, ruling.line) =
            (allow.is_none(), Some(RobotsLine { number: entry.number, text: &entry.text }));
        ruling
    }
}

/// `None` for a target that no line can forbid.
fn path_and_query(target: &[u8]) -> Option<&[u8]> {
    let target = target.split(|&byte| byte == b'#').next()?;
    let target = if target.starts_with(b"/") {
        target
    } else {
        let after_scheme = target.get(target.windows(3).position(|window| window == b"://")? + 3..)?;
        after_scheme.iter().position(|&byte| byte == b'/').map_or(&b"/"[..], |path| &after_scheme[path..])
    };
    // RFC 9309, Section 2.2.2.
    (target.split(|&byte| byte == b'?').next()? != b"/robots.txt").then_some(target)
}

/// With each byte outside ASCII as an escape, and the escapes in upper case.
pub(super) fn as_sent(text: &[u8]) -> Cow<'_, [u8]> {
    if text.iter().all(|&byte| byte.is_ascii() && byte != b'%') {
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
            (0x80.., _) => sent.extend(format!("%{byte:02X}").bytes()),
            _ => sent.push(byte),
        }
    }
    sent.into()
}

/// With every escape decoded. A plain `*` becomes a zero byte, so that no pattern takes it for a wildcard.
pub(super) fn decoded(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.iter().any(|byte| b"%*".contains(byte)) {
        return text.into();
    }
    percent_decode(text).map(|byte| if byte == b'*' { 0 } else { byte }).collect()
}
