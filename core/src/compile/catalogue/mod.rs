//! The built-in catalogue: well-known crawlers, each with its origin and the evidence that its operator publishes.

mod read;
pub(crate) mod referrers;

use alloc::{boxed::Box, string::String, vec::Vec};

use once_cell::race::OnceBox;
use serde::{Deserialize, Serialize};

use crate::{ListFormat, Origin, Prefix, SourceKind, directory_url};

/// The categories that entries have.
pub const CATEGORIES: &[&str] = &[
    "search",
    "ai-search",
    "ai-training",
    "ai-user",
    "ai-agent",
    "ads",
    "preview",
    "fetcher",
    "seo",
    "monitor",
    "webhook",
    "other",
];

/// The entries, and the names that are known to have none.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    entries: Vec<CatalogueEntry>,
    robots_names: Vec<RobotsName>,
    /// Well-known names that have no entry, each with the reason.
    omitted: Vec<(String, String)>,
    tools: Vec<String>,
}

/// One crawler.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CatalogueEntry {
    /// The token in `User-Agent`.
    pub name: String,
    /// Whether it also covers the tokens that begin with its name and a hyphen, such as `Qwantbot-prod123`.
    pub family: bool,
    /// The operator's origin. Sites key their policy on it, so it never changes.
    pub origin: Origin,
    /// One of [`CATEGORIES`].
    pub category: String,
    /// Its SAIL document, or its lists. It may have neither.
    pub urls: Vec<String>,
    /// Lists of the operator's other crawlers, whose addresses this crawler also uses. They prevent refutation, but
    /// never confirm.
    pub strays_to: Vec<String>,
    /// The format of its lists, where that is known.
    pub format: Option<ListFormat>,
    /// The labels to take from the lists in `urls`, where they need `select`.
    pub select: Vec<String>,
    /// The patterns of its hosts in reverse DNS.
    pub hosts: Vec<String>,
    /// Addresses that its operator gives only in prose. They confirm, and never refute.
    pub prefixes: Vec<Prefix>,
    /// The year or month in which `prefixes` were published, as `2026-02`.
    pub prefixes_date: Option<String>,
    /// The URL that it gives in `Signature-Agent`.
    pub signer: Option<String>,
    /// Whether the signature identifies a hosting platform. It then says less than the signature of an agent that runs
    /// there.
    pub hosted_browser: bool,
    /// Whether the operator documents this evidence as the way to detect impostors. Never set together with `partial`.
    pub complete: bool,
    /// How anyone can make this crawler fetch a URL, or send requests with the same addresses or keys.
    pub shared: Option<String>,
    /// Why genuine requests may not match the evidence. A site then cannot treat the evidence as exhaustive.
    pub partial: Option<String>,
    /// Why it is no longer pinned. A configuration that names it stays valid.
    pub retired: Option<String>,
}

/// A name that robots.txt can address, and that no request carries.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RobotsName {
    /// As a `User-agent` line writes it.
    pub name: String,
    /// The operator's origin.
    #[serde(deserialize_with = "read::origin")]
    pub origin: Origin,
    /// One of [`CATEGORIES`].
    pub category: String,
}

impl CatalogueEntry {
    /// Whether nothing can confirm it. Rules and reports can still use the name.
    pub fn is_name_only(&self) -> bool {
        self.urls.is_empty() && self.hosts.is_empty() && self.prefixes.is_empty() && self.signer.is_none()
    }

    /// Every URL that is fetched for it. Its signer's keys are fetched only for a site with `authorities`.
    pub fn fetched_urls(&self) -> impl Iterator<Item = String> {
        self.urls.iter().chain(&self.strays_to).cloned().chain(self.signer.as_deref().and_then(directory_url))
    }

    /// Whether it is backed by a SAIL document or by lists.
    pub fn kind(&self) -> SourceKind {
        if self.urls == [self.origin.document_url()] { SourceKind::Document } else { SourceKind::List }
    }
}

impl Catalogue {
    /// The catalogue of this release. Its files are read on the first call.
    pub fn built_in() -> &'static Self {
        static CATALOGUE: OnceBox<Catalogue> = OnceBox::new();
        CATALOGUE.get_or_init(|| {
            let mut whole = Self::default();
            for file in read::FILES {
                let added = whole.add_file(file);
                debug_assert_eq!(added, Ok(()));
            }
            Box::new(whole)
        })
    }

    /// Every entry, the retired ones too.
    pub fn entries(&self) -> &[CatalogueEntry] {
        &self.entries
    }

    /// The entry of a name, letter case aside.
    pub fn get(&self, name: &str) -> Option<&CatalogueEntry> {
        self.entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// The names that exist only in robots.txt.
    pub fn robots_names(&self) -> &[RobotsName] {
        &self.robots_names
    }

    /// Finds a name that exists only in robots.txt, ignoring case.
    pub fn robots_name(&self, name: &str) -> Option<&RobotsName> {
        self.robots_names.iter().find(|robots| robots.name.eq_ignore_ascii_case(name))
    }

    /// The tokens that name an HTTP library, a command or a headless browser. None is an entry's name.
    pub fn tools(&self) -> &[String] {
        &self.tools
    }

    /// Why a well-known name has no entry.
    pub fn omission(&self, name: &str) -> Option<&str> {
        if self.robots_name(name).is_some() {
            return Some(
                "it is a name for robots.txt, and no request carries it; a rule can name it, and `sailcheck robots` writes it",
            );
        }
        self.omitted.iter().find(|(omitted, _)| omitted.eq_ignore_ascii_case(name)).map(|(_, reason)| reason.as_str())
    }
}
