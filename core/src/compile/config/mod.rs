//! `sailcheck.toml`: the pinned pairs, their sources and the policy.

mod catalogue;
mod codes;
mod entries;
mod names;
mod pins;
mod policy;
mod robots;
mod rules;
mod settings;
mod sources;

use alloc::{boxed::Box, string::String, vec::Vec};
use core::ops::Range;

use crate::compile::catalogue::Catalogue;
use crate::compile::diagnostic::{Checked, Located, Quoted, Report};
use crate::compile::toml_reader::suggest::close_match;
use crate::compile::toml_reader::{self, Table};
use crate::pack::rule::RuleSpec;
use crate::{Document, ListFormat, Origin, SourceKind, Space, Timestamp};
pub(crate) use pins::{Entry, EvidenceSpec, Pin, Pins};
pub(crate) use policy::{Mode, PolicySettings};
pub use rules::GenericClients;
pub(crate) use settings::DnsSettings;
pub use settings::FetchSettings;
pub(crate) use sources::{Selection, SourceUse, Sources};

/// The most that a configuration may hold, in bytes: 4 MiB, about half of what a bundle may.
pub const MAX_CONFIG_SIZE: usize = 4 << 20;

/// A valid configuration.
#[derive(Clone, Debug)]
pub struct Config {
    /// Kept so that compiling can point at the entry that a diagnostic is about.
    pub(crate) text: Box<[u8]>,
    pub(crate) space: Space,
    pub(crate) policy: PolicySettings,
    pub(crate) dns: DnsSettings,
    pub(crate) pins: Pins,
    pub(crate) sources: Sources,
    pub(crate) rules: Vec<RuleSpec>,
    pub(crate) robots: robots::RobotsSources,
    /// The names in `exclude` that exist only in robots.txt.
    pub(crate) excluded_robots_names: Vec<String>,
    fetch: FetchSettings,
}

/// A document, a list, a key directory or a robots.txt that the configuration needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceSpec {
    /// The source's identifier: its URL or, for a local list, its path as written.
    pub url: String,
    /// What it holds.
    pub kind: SourceKind,
    /// The only format that the list may have, if the configuration or the catalogue gives one.
    pub format: Option<ListFormat>,
    /// The file to read in place of fetching it.
    pub local: Option<LocalCopy>,
    /// Which addresses it may list.
    pub space: Space,
    /// Each distinct `select` that it is used with. An empty one takes all of it.
    pub selections: Vec<Vec<String>>,
    /// Where the configuration first names it.
    pub(crate) span: Range<usize>,
}

/// A source that is a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalCopy {
    /// Relative to the configuration.
    pub path: String,
    /// When it counts as received.
    pub received: Receipt,
}

/// When a local copy was received. It is never "now": a checkout must not renew a copy unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receipt {
    /// At this time.
    At(Timestamp),
    /// When the file was last modified.
    Mtime,
}

impl Config {
    /// Reads and checks a configuration.
    pub fn parse(bytes: &[u8]) -> Checked<Self> {
        let mut report = Report::new(bytes);
        let config = Self::read(&mut report, Catalogue::built_in);
        report.finish(config)
    }

    /// The sources that it needs, each once.
    pub fn sources(&self) -> &[SourceSpec] {
        &self.sources.list
    }

    /// The names that it pins.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let has_origin = |pin: &&Pin| self.pins.profile_of(pin).is_some_and(|profile| !profile.origin.is_empty());
        self.pins.list.iter().filter(has_origin).map(|pin| pin.name.value.as_str())
    }

    /// Its `[fetch]` table.
    pub fn fetch(&self) -> &FetchSettings {
        &self.fetch
    }

    /// The bytes that it was read from.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Which addresses count as public.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The origin that a name is pinned to, letter case aside.
    pub fn origin_of(&self, name: &str) -> Option<Origin> {
        self.pins.profile_of(self.pins.get(name)?)?.origin.parse().ok()
    }

    fn read(report: &mut Report<'_>, load_catalogue: fn() -> &'static Catalogue) -> Option<Self> {
        if report.input().len() > MAX_CONFIG_SIZE {
            report.add(
                codes::TOO_LARGE,
                &(0..0),
                format_args!("the configuration is larger than {MAX_CONFIG_SIZE} bytes"),
            );
            return None;
        }
        let root = toml_reader::parse(report, &codes::TOML)?;
        let root = Table::root(&root, &codes::TOML);
        refuse_unknown_keys(&root, KEYS, report);
        let mut table = |key| root.get(key).and_then(|value| value.table(report));
        let [policy, dns, fetch, catalogue] = ["policy", "dns", "fetch", "catalogue"].map(&mut table);
        let space = if root.flag("example", report) { Space::Example } else { Space::Public };
        let mut config = Self::empty(report.input(), space);
        config.dns = DnsSettings::read(dns, report);
        config.fetch = FetchSettings::read(fetch, report);
        config.policy = PolicySettings::read(policy, &mut config.sources, report);
        entries::read(&root, &mut config, report);
        robots::read(&root, &mut config, report);
        config.sources.warn_of_unfetchable(&config.fetch.ports, report);
        if let Some(table) = catalogue {
            catalogue::read(&table, load_catalogue(), &mut config, report);
        }
        rules::read(&root, &mut config, load_catalogue, report);
        Some(config)
    }

    fn empty(text: &[u8], space: Space) -> Self {
        Self {
            text: text.into(),
            space,
            policy: PolicySettings::default(),
            dns: DnsSettings::default(),
            pins: Pins::default(),
            sources: Sources::new(space),
            rules: Vec::new(),
            robots: robots::RobotsSources::new(),
            excluded_robots_names: Vec::new(),
            fetch: FetchSettings::default(),
        }
    }

    /// A configuration that pins every name in a document and knows no CDNs, so that only the draft's rules decide.
    pub(crate) fn pinning_all(document: &Document, origin: &Origin, space: Space) -> Self {
        let mut config = Self::empty(&[], space);
        config.policy.cdns.clear();
        // A valid document has no two names alike, so nothing is reported.
        let report = &mut Report::new(&[]);
        let url = Located { value: origin.document_url(), span: 0..0 };
        let evidence = EvidenceSpec {
            document: config.sources.add(url, SourceUse::of(SourceKind::Document), report),
            ..EvidenceSpec::default()
        };
        let entry = Entry { origin: origin.as_str(), category: None, mode: None, evidence };
        let names = document.service_names().map(|name| Located { value: name, span: 0..0 });
        config.pins.pin(names, &entry, config.policy.mode, report);
        config
    }
}

const KEYS: &[&str] = &[
    "example",
    "policy",
    "publishers",
    "lists",
    "hosts",
    "signers",
    "names",
    "catalogue",
    "robots",
    "rules",
    "dns",
    "fetch",
];

/// Unknown keys are errors, because an ignored typo would silently change the policy.
fn refuse_unknown_keys(table: &Table<'_>, known: &[&str], report: &mut Report<'_>) {
    for key in table.keys().filter(|key| !known.contains(&key.value)) {
        let remedy = core::fmt::from_fn(|f| match close_match(key.value, known.iter().copied()) {
            Some(meant) => write!(f, "did you mean `{meant}`?"),
            None if key.value == "example" => f.write_str("it goes above the first table"),
            None if policy::KEYS.contains(&key.value) => f.write_str("it goes under `[policy]`"),
            None => write!(f, "this table takes `{}`", known.join("`, `")),
        });
        report.add(codes::UNKNOWN_KEY, &key.span, format_args!("the key {} is unknown; {remedy}", Quoted(key.value)));
    }
}
