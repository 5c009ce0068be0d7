//! What one lookup found for one address, and what that proves.

use alloc::{format, string::String, vec::Vec};

use xxhash_rust::xxh64::xxh64;

use super::pattern::{HostPattern, folded, is_host_name};

/// How many names are kept. An address's owner can give it thousands.
const MAX_NAMES: usize = 8;

/// How many of them a lookup resolves. No operator gives one address more matching names.
pub(super) const MAX_RESOLVED_NAMES: usize = 3;

/// How long a failure is kept, in seconds. RFC 9520 allows 1 to 300.
pub(super) const FAILURE_LIFETIME: u32 = 10;

/// The first word of the text form. It distinguishes our replies from anything else that a server may send.
const FORM: &str = "sailcheck-hosts/1";

/// The PTR names of one address, each with its [`HostStatus`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hosts {
    pub(super) names: Vec<(String, HostStatus)>,
    extent: Extent,
    pub(super) lifetime: u32,
}

/// How many of the address's names are known.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Extent {
    /// The reverse question got no answer.
    Unknown,
    All,
    /// Some were left out, and none of those matches a pattern with one of these digests.
    Some(Vec<u32>),
}

/// Why a PTR name counts or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostStatus {
    /// It resolves back to the address. Only such a name counts.
    ResolvesBack,
    /// It resolves to other addresses only.
    ResolvesElsewhere,
    /// It does not exist, or has no address of this family.
    NoAddress,
    /// The question for its addresses got no usable answer.
    Unanswered,
    /// It matched a pattern, but the lookup had used up its questions or its time.
    OverLimit,
    /// It matched no pattern of the lookup, so it was not resolved.
    Unmatched,
    /// It is not a valid host name. For example, a label contains a dot.
    Malformed,
}

impl HostStatus {
    const ALL: [Self; 7] = [
        Self::ResolvesBack,
        Self::ResolvesElsewhere,
        Self::NoAddress,
        Self::Unanswered,
        Self::OverLimit,
        Self::Unmatched,
        Self::Malformed,
    ];

    /// Its name in JSON and in the text form.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::ResolvesBack => "resolves-back",
            Self::ResolvesElsewhere => "resolves-elsewhere",
            Self::NoAddress => "no-address",
            Self::Unanswered => "unanswered",
            Self::OverLimit => "over-limit",
            Self::Unmatched => "unmatched",
            Self::Malformed => "malformed",
        }
    }
}

/// What DNS says of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DnsResult {
    /// A name both matches a pattern and resolves back to the address.
    Passes,
    /// DNS answered, and there is no such name.
    Denies,
    /// DNS gave no usable answer.
    Fails,
}

impl DnsResult {
    /// `passes`, `denies` or `fails`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::Denies => "denies",
            Self::Fails => "fails",
        }
    }
}

impl Hosts {
    /// The result to use when there is no answer: there is no resolver, the budget is spent, or the wait timed out.
    pub const fn failed() -> Self {
        Self { names: Vec::new(), extent: Extent::Unknown, lifetime: FAILURE_LIFETIME }
    }

    /// An address with these PTR names. Those that match are kept before the others, and are not resolved yet.
    pub(super) fn unresolved(names: impl IntoIterator<Item = String>, patterns: &[HostPattern]) -> Self {
        let (mut kept, mut matching, mut left_out) = (Vec::new(), 0, Vec::new());
        for name in names {
            if kept.iter().any(|(other, _)| *other == name) {
                continue;
            } else if matches_any(patterns, &name) {
                kept.insert(matching, (name, HostStatus::OverLimit));
                matching = MAX_NAMES.min(matching + 1);
            } else {
                let status = if is_host_name(name.as_bytes()) { HostStatus::Unmatched } else { HostStatus::Malformed };
                kept.push((name, status));
            }
            if kept.len() > MAX_NAMES {
                left_out.extend(kept.pop());
            }
        }
        let is_spared = |pattern: &&HostPattern| !left_out.iter().any(|(name, _)| pattern.matches(name));
        let extent = if left_out.is_empty() {
            Extent::All
        } else {
            Extent::Some(patterns.iter().filter(is_spared).map(digest).collect())
        };
        Self { names: kept, extent, ..Self::failed() }
    }

    /// Checks the address against the patterns of one service.
    ///
    /// A name that matches but was never resolved gives [`DnsResult::Fails`], unless the address's other names proved
    /// forged.
    pub fn test(&self, patterns: &[HostPattern]) -> DnsResult {
        let mut is_settled = self.is_whole_for(patterns);
        for (_, status) in self.names().filter(|(name, _)| matches_any(patterns, name)) {
            match status {
                HostStatus::ResolvesBack => return DnsResult::Passes,
                HostStatus::ResolvesElsewhere | HostStatus::NoAddress | HostStatus::Malformed => {}
                HostStatus::OverLimit => is_settled &= self.forges_names(),
                HostStatus::Unanswered | HostStatus::Unmatched => is_settled = false,
            }
        }
        if is_settled { DnsResult::Denies } else { DnsResult::Fails }
    }

    /// At most eight names, those that matched a pattern first. They are in lower case and printable ASCII.
    pub fn names(&self) -> impl Iterator<Item = (&str, HostStatus)> {
        self.names.iter().map(|(name, status)| (name.as_str(), *status))
    }

    /// Whether the PTR query was answered. "No such name" counts as an answer.
    pub fn is_answered(&self) -> bool {
        self.extent != Extent::Unknown
    }

    /// Whether the address has more names than [`Self::names`] gives.
    pub fn has_more_names(&self) -> bool {
        matches!(self.extent, Extent::Some(_))
    }

    /// How many more seconds the result may be used, counted from when the lookup or the cache returned it.
    pub fn lifetime(&self) -> u32 {
        self.lifetime
    }

    /// The form in which one cache passes it to another, with its lifetime.
    ///
    /// ```text
    /// sailcheck-hosts/1 3600 all
    /// resolves-back crawl-192-0-2-1.example.org
    /// unmatched router.example.net
    /// end
    /// ```
    pub fn to_text(&self) -> String {
        let extent = match &self.extent {
            Extent::Unknown => "unknown".into(),
            Extent::All => "all".into(),
            Extent::Some(digests) => {
                digests.iter().fold(String::from("some"), |text, digest| format!("{text} {digest}"))
            }
        };
        let names: String = self.names().flat_map(|(name, status)| [status.as_str(), " ", name, "\n"]).collect();
        format!("{FORM} {} {extent}\n{names}end\n", self.lifetime)
    }

    /// Parses the output of [`Self::to_text`]. Any other text gives `None`. So does truncated text, which could look
    /// like a denial.
    pub fn from_text(text: &[u8]) -> Option<Self> {
        let mut lines = lines(text.strip_suffix(b"\nend\n")?);
        let mut head = fields(lines.next()?.strip_prefix(FORM.as_bytes())?.strip_prefix(b" ")?);
        let lifetime = number(head.next()?)?;
        let extent = match head.next()? {
            b"unknown" => Extent::Unknown,
            b"all" => Extent::All,
            b"some" => Extent::Some(head.map(number).collect::<Option<_>>()?),
            _ => return None,
        };
        let mut names = Vec::new();
        for line in lines {
            let mut fields = fields(line);
            let (word, name) = (fields.next()?, fields.next().unwrap_or_default());
            let status = HostStatus::ALL.into_iter().find(|status| status.as_str().as_bytes() == word)?;
            if names.len() == MAX_NAMES || !(is_host_name(name) || status == HostStatus::Malformed) {
                return None;
            }
            names.push((folded(name), status));
        }
        Some(Self { names, extent, lifetime })
    }

    pub(super) fn has(&self, wanted: HostStatus) -> bool {
        self.names().any(|(_, status)| status == wanted)
    }

    pub(super) fn has_failure(&self) -> bool {
        !self.is_answered() || self.has(HostStatus::Unanswered)
    }

    /// Whether a lookup with these patterns would resolve a name that this lookup skipped.
    pub(super) fn is_outdated_by(&self, patterns: &[HostPattern]) -> bool {
        let is_wanted = |(name, status)| status == HostStatus::Unmatched && matches_any(patterns, name);
        self.names().any(is_wanted) || (self.has_more_names() && !self.is_whole_for(patterns))
    }

    /// Whether the maximum number of names were resolved and all proved false. Further names are then assumed false
    /// too.
    fn forges_names(&self) -> bool {
        let is_false = |&(_, status): &(_, _)| matches!(status, HostStatus::ResolvesElsewhere | HostStatus::NoAddress);
        self.names().filter(is_false).count() >= MAX_RESOLVED_NAMES
    }

    /// Whether no name that was left out could count for one of the patterns.
    fn is_whole_for(&self, patterns: &[HostPattern]) -> bool {
        match &self.extent {
            Extent::Unknown => false,
            Extent::All => true,
            Extent::Some(digests) => {
                self.forges_names() || patterns.iter().all(|pattern| digests.contains(&digest(pattern)))
            }
        }
    }
}

fn matches_any(patterns: &[HostPattern], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(name))
}

/// Only the site chooses patterns, so 32 bits tell them apart.
fn digest(pattern: &HostPattern) -> u32 {
    xxh64(pattern.as_str().as_bytes(), 0) as u32
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty())
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b' ')
}

fn number(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok()?.parse().ok()
}
